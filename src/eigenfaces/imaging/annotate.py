"""Drawing boxes and names on pictures and video frames."""

import math
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw
from PIL.PngImagePlugin import PngInfo

from eigenfaces.imaging.decode import Picture
from eigenfaces.imaging.fonts import font_for

# Blue and orange stay apart for colour-blind readers, and both carry white text.
_COLOURS = {"known": "#0b6bcb", "unknown": "#c2500a"}
_OTHER_COLOUR = "#5f6670"
_SIGNATURE = "Annotated by eigenfaces"
# Smaller pictures are enlarged, so that a name fits.
_SHORTEST_WIDTH = 320
_LARGEST_JPEG_SIDE = 65_500
_SMALLEST_TEXT = 11


class Mark(NamedTuple):
    """A box [x, y, width, height] (None for the whole picture), its text, and the outcome that colours it."""

    box: Sequence[int] | None
    text: str
    outcome: str


def annotate(picture: Picture, marks: Sequence[Mark], suffix: str = ".jpg") -> bytes:
    """The upright picture with its marks and none of its metadata, as PNG for ".png" and otherwise JPEG."""
    image = Image.fromarray(picture.rgb())
    zoom = max(1, min(math.ceil(_SHORTEST_WIDTH / image.width), 4 * _SHORTEST_WIDTH // image.height))
    if zoom > 1:
        image = image.resize((image.width * zoom, image.height * zoom), Image.Resampling.BICUBIC)
    _draw(image, marks, zoom)
    file = BytesIO()
    if suffix.lower() == ".png" or max(image.size) > _LARGEST_JPEG_SIDE:
        text = PngInfo()
        text.add_text("Comment", _SIGNATURE)
        image.save(file, "PNG", pnginfo=text, compress_level=3)
    else:
        image.save(file, "JPEG", quality=90, subsampling=0, comment=_SIGNATURE)
    return file.getvalue()


def annotate_frame(rgb: np.ndarray, marks: Sequence[Mark]) -> np.ndarray:
    """A marked copy of a uint8 (h, w, 3) frame, at the same size."""
    image = Image.fromarray(rgb).convert("RGB")
    _draw(image, marks, zoom=1)
    return np.array(image)


def preview(picture: Picture, side: int) -> bytes:
    """The upright picture as a JPEG, which any browser shows, no longer than `side`."""
    image, file = Image.fromarray(picture.rgb(side)), BytesIO()
    # Pillow's own `thumbnail` rounds a thin strip down to nothing.
    width, height = (math.ceil(length * side / max(side, *image.size)) for length in image.size)
    image.resize((width, height), reducing_gap=2).save(file, "JPEG", quality=88)
    return file.getvalue()


def is_annotated(path: Path) -> bool:
    """Whether `annotate` made this file, which a later result may then replace."""
    try:
        with path.open("rb") as file:
            return _SIGNATURE.encode() in file.read(96)
    except OSError:
        return False


def _draw(image: Image.Image, marks: Sequence[Mark], zoom: int) -> None:
    draw, side = ImageDraw.Draw(image), max(image.size)
    boxes = [[0, 0, *image.size] if mark.box is None else [int(v) * zoom for v in mark.box] for mark in marks]
    colours = [_COLOURS.get(mark.outcome, _OTHER_COLOUR) for mark in marks]
    for (x, y, width, height), colour in zip(boxes, colours, strict=True):
        draw.rectangle((x, y, x + width - 1, y + height - 1), outline=colour, width=max(2, side // 250))
    # Labels go on last, so that no neighbour's box runs through one.
    taken: list[tuple[int, int, int, int]] = []
    for mark, box, colour in zip(marks, boxes, colours, strict=True):
        if text := " ".join(mark.text.split()):
            size = max(_SMALLEST_TEXT, round(min(max(box[2] / 6, side / 70), side / 22)))
            taken.append(_label(draw, image.size, box, text, size, colour, taken))


def _label(
    draw: ImageDraw.ImageDraw,
    canvas: tuple[int, int],
    box: list[int],
    text: str,
    size: int,
    colour: str,
    taken: list[tuple[int, int, int, int]],
) -> tuple[int, int, int, int]:
    """Write below the box, or above it where that is free, or else inside. Returns the label's rectangle."""
    length = font_for(text, size).getlength(text)
    size = max(_SMALLEST_TEXT, min(size, int(size * canvas[0] / (length + size))))
    font, margin, height = font_for(text, size), size // 3, round(size * 1.5)
    while len(text) > 2 and font.getlength(text) + 2 * margin > canvas[0]:
        text = text[:-2] + "…"
    width = math.ceil(font.getlength(text)) + 2 * margin
    left, bottom = max(0, min(box[0], canvas[0] - width)), box[1] + box[3]
    tops = [top for top in (bottom, box[1] - height, bottom + height) if 0 <= top <= canvas[1] - height]

    def clashes(top: int) -> int:
        return sum(
            left < x1 and x0 < left + width and top < y1 and y0 < top + height for x0, y0, x1, y1 in taken
        )

    top = min(tops, key=clashes, default=max(0, min(bottom, canvas[1]) - height))
    draw.rectangle((left, top, left + width - 1, top + height - 1), fill=colour)
    draw.text((left + margin, top + height / 2), text, fill="white", font=font, anchor="lm")
    return left, top, left + width, top + height
