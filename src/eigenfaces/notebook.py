"""How a face space shows itself in a notebook: its mean and first eigenfaces."""

from html import escape

import numpy as np

from eigenfaces.imaging.decode import encode_png, resize
from eigenfaces.imaging.thumbnails import data_url
from eigenfaces.linalg.eigenspace import Eigenspace

_SHOWN = 7
_SIDE = 112
_GAP = 4


def as_png(space: Eigenspace, shape: tuple[int, ...]) -> bytes:
    """The pictures side by side."""
    spaced = [np.pad(tile, ((0, 0), (0, _GAP)), constant_values=255) for tile in _tiles(space, shape)]
    return encode_png(np.hstack(spaced)[:, :-_GAP])


def as_html(space: Eigenspace, shape: tuple[int, ...], title: str) -> str:
    """The pictures, each eigenface captioned with its share of the variance."""
    shares = space.eigenvalues[:_SHOWN] / space.total_variance
    captions = ["mean", *(f"{number}: {share:.1%}" for number, share in enumerate(shares, 1))]
    figures = "".join(
        f'<figure style="margin:0;text-align:center"><img alt="{caption}" '
        f'src="{data_url(encode_png(tile))}">'
        f"<figcaption>{caption}</figcaption></figure>"
        for tile, caption in zip(_tiles(space, shape), captions, strict=True)
    )
    return f'<p>{escape(title)}</p><div style="display:flex;flex-wrap:wrap;gap:{_GAP}px">{figures}</div>'


def _tiles(space: Eigenspace, shape: tuple[int, ...]) -> list[np.ndarray]:
    """The mean stretched to the full range, then eigenfaces with zero as mid-grey."""
    mean = (space.mean - space.mean.min()) / (np.ptp(space.mean) or 1)
    levels = [mean, *(0.5 + face / (2 * np.abs(face).max()) for face in space.basis[:_SHOWN])]
    height, width = (max(1, round(side * _SIDE / max(shape))) for side in shape)
    return [resize(np.rint(255 * level).astype(np.uint8).reshape(shape), (width, height)) for level in levels]
