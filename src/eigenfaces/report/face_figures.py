"""Figures made of faces: the mean, the eigenfaces, and a face rebuilt from them."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from eigenfaces.errors import InputError
from eigenfaces.face_space import FaceSpace
from eigenfaces.gallery import Gallery
from eigenfaces.imaging.decode import ImageLike
from eigenfaces.recognition.reading import SubjectReader, input_of
from eigenfaces.report.overview import Overview, Source, space_of
from eigenfaces.report.style import CHART_WIDTH, new_figure, shortened, show, write
from eigenfaces.training.inputs import pictures_source

_COLUMNS, _GAP, _CAPTION = 4, 0.08, 0.3


class Tile(NamedTuple):
    pixels: np.ndarray  # grey levels (h, w)
    caption: str


def plot_eigenfaces(source: Source, count: int = 11) -> Figure:
    """The mean face and the first `count` eigenfaces, each with its share of the variance."""
    return _grid(eigenface_tiles(_space(source), count))


def plot_reconstructions(source: Source, crop: ImageLike) -> Figure:
    """A crop (h, w), or the face in a picture or its file, rebuilt from more and more eigenfaces."""
    source = Overview.of(source) if isinstance(source, Gallery) else source
    space = _space(source)
    if not (isinstance(crop, np.ndarray) and crop.shape == space.shape):
        crop = _cut(crop, source, space)
    weights = space.project(crop)
    total = len(weights)
    counts = sorted({0, *np.geomspace(1, total, 6).round().astype(int).tolist()}) if total else [0]
    faces = space.reconstruct(weights * (np.arange(total) < np.array(counts)[:, None]))
    captions = [*(f"k = {count}" if count else "mean" for count in counts), "original"]
    return _grid(list(map(Tile, _in_grey_levels(np.array([*faces, crop]), space), captions)))


def plot_fisherfaces(source: Gallery | Overview, count: int = 8) -> Figure:
    """The directions that best tell people apart, in a gallery of the method `fisherfaces`."""
    overview = Overview.of(source)
    if not (overview.is_of_pixels and overview.projection and overview.projection.is_discriminant):
        raise InputError(
            f"the gallery's method is {overview.snapshot.settings.title}, so it has no fisherfaces"
        )
    faces = overview.projection.basis[:count].reshape(-1, *overview.crops.shape[1:])
    tiles = [Tile(_signed_as_grey(face), f"fisherface {number}") for number, face in enumerate(faces, 1)]
    return _grid(tiles or eigenface_tiles(overview.space, 0))


def plot_subspaces(source: Gallery | Overview) -> Figure:
    """The mean and first directions of three people, a row each, in a gallery of the method `subspaces`."""
    overview = Overview.of(source)
    if not (overview.is_of_pixels and overview.own_spaces):
        method = overview.snapshot.settings.title
        raise InputError(f"the gallery's method is {method}, so people have no subspaces of pixels")
    shape, tiles = overview.crops.shape[1:], list[Tile | None]()
    for name, space in overview.own_spaces.items():
        basis = space.basis[: min(_COLUMNS - 1, overview.scorer.components)].reshape(-1, *shape)
        tiles.append(Tile(space.mean.reshape(shape), shortened(name, 13)))
        tiles += [Tile(_signed_as_grey(face), f"direction {number}") for number, face in enumerate(basis, 1)]
        tiles += [None] * (-len(tiles) % _COLUMNS)
    return _grid(tiles)


def eigenface_tiles(space: FaceSpace, count: int) -> list[Tile]:
    shares = space.variance_shares[:count]
    return [Tile(_in_grey_levels(space.mean, space), "mean")] + [
        Tile(_signed_as_grey(space.eigenfaces[at]), f"{at + 1}:  {share:.1%}")
        for at, share in enumerate(shares)
    ]


def _signed_as_grey(direction: np.ndarray) -> np.ndarray:
    """Signed pixels as grey levels, with zero in the middle."""
    reach = np.quantile(np.abs(direction), 0.999) or 1
    return np.clip(127.5 + 127.5 * direction / reach, 0, 255)


def _in_grey_levels(faces: np.ndarray, space: FaceSpace) -> np.ndarray:
    """A face space is in its input's units, where white may be 1 or 65,535."""
    brightest = float(np.abs(space.mean).max()) or 1
    return faces if 32 <= brightest <= 255 else faces * (220 / brightest)


def _space(source: Source) -> FaceSpace:
    space = space_of(source)
    if space.mean.ndim != 2:
        raise InputError(f"the face space holds shape {space.mean.shape}; fit it to (n, h, w) to draw it")
    return space


def _cut(image: ImageLike, source: Source, space: FaceSpace) -> np.ndarray:
    """A gallery finds the face as it would to enrol it. A face space takes the picture whole."""
    if isinstance(source, Overview) and (framing := source.snapshot.framing):
        return SubjectReader(framing, None).read(input_of(image)).faces[0].crop
    if isinstance(image, np.ndarray):
        return image
    source_rows, _ = pictures_source([image], space.shape)
    return source_rows.first(1).reshape(space.shape)


def _grid(tiles: Sequence[Tile | None]) -> Figure:
    first = next(tile.pixels for tile in tiles if tile)
    width = (CHART_WIDTH - _GAP) / _COLUMNS - _GAP
    height = width * min(first.shape[0] / first.shape[1], 1.5)
    figure = new_figure(CHART_WIDTH, _GAP + ceil(len(tiles) / _COLUMNS) * (height + _CAPTION))
    for at, tile in enumerate(tiles):
        if tile:
            left, top = _GAP + at % _COLUMNS * (width + _GAP), _GAP + at // _COLUMNS * (height + _CAPTION)
            show(figure, tile.pixels, left, top, width, height)
            write(figure, left + width / 2, top + height + 0.05, tile.caption, 9.5, ha="center")
    return figure
