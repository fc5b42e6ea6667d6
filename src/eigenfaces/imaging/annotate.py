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
from eigenfaces.imaging.labels import SMALLEST_TEXT, Label, fitted, lay_out

# Blue and orange stay apart for colour-blind readers, and both carry white text.
_COLOURS = {"known": "#0b6bcb", "unknown": "#c2500a"}
_OTHER_COLOUR = "#5f6670"
_SIGNATURE = "Annotated by eigenfaces"
# Smaller pictures are enlarged, so that a name fits.
_SHORTEST_WIDTH = 320
_LARGEST_JPEG_SIDE = 65_500


class Mark(NamedTuple):
    """A box [x, y, width, height] (None for the whole picture), its text, and the outcome that colours it."""

    box: Sequence[int] | None
    text: str
    outcome: str


def annotate(picture: Picture, marks: Sequence[Mark], suffix: str = ".jpg") -> bytes:
    """The upright picture with its marks and none of its metadata, as PNG for ".png" and otherwise JPEG.

    Where a numbered label has no room, the face gets the number, and a key below the picture the rest.
    """
    image = Image.fromarray(picture.rgb())
    zoom = max(1, min(math.ceil(_SHORTEST_WIDTH / image.width), 4 * _SHORTEST_WIDTH // image.height))
    if zoom > 1:
        image = image.resize((image.width * zoom, image.height * zoom), Image.Resampling.BICUBIC)
    if shortened := _draw(image, marks, zoom, may_shorten=True):
        image = _with_key(image, shortened)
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
    _draw(image, marks, zoom=1, may_shorten=False)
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


def _draw(image: Image.Image, marks: Sequence[Mark], zoom: int, may_shorten: bool) -> list[Mark]:
    """Draw the marks, and return those whose text was cut to its number."""
    draw = ImageDraw.Draw(image)
    boxes = [[0, 0, *image.size] if mark.box is None else [int(v) * zoom for v in mark.box] for mark in marks]
    for (x, y, width, height), mark in zip(boxes, marks, strict=True):
        thickness = max(2, min(max(image.size) // 250, width // 16))
        draw.rectangle((x, y, x + width - 1, y + height - 1), outline=_colour(mark), width=thickness)
    # Labels go on last, so that no neighbour's box runs through one.
    marks = [mark._replace(text=" ".join(mark.text.split())) for mark in marks]
    labels = lay_out(boxes, [mark.text for mark in marks], image.size, may_shorten and len(marks) > 1)
    for label, mark in zip(labels, marks, strict=True):
        if label.text:
            _write(draw, label, mark)
    return [mark for label, mark in zip(labels, marks, strict=True) if mark.text.startswith(f"{label.text} ")]


def _with_key(image: Image.Image, marks: Sequence[Mark]) -> Image.Image:
    """The picture above a strip that lists the marks' texts in columns."""
    size = max(SMALLEST_TEXT, image.width // 80)
    labels = [fitted(mark.text, size, image.width - size) for mark in marks]
    across, down = max(label.rectangle[2] for label in labels) + size, 2 * size
    rows = math.ceil(len(labels) / max(1, image.width // across))
    sheet = Image.new("RGB", (image.width, image.height + rows * down + size // 2), "white")
    sheet.paste(image)
    for index, (label, mark) in enumerate(zip(labels, marks, strict=True)):
        column, row = divmod(index, rows)
        left, top = column * across + size // 2, image.height + row * down + size // 2
        _write(ImageDraw.Draw(sheet), label._replace(rectangle=(left, top, *label.rectangle[2:])), mark)
    return sheet


def _write(draw: ImageDraw.ImageDraw, label: Label, mark: Mark) -> None:
    x, y, width, height = label.rectangle
    draw.rectangle((x, y, x + width - 1, y + height - 1), fill=_colour(mark))
    font = font_for(label.text, label.size)
    draw.text((x + width / 2, y + height / 2), label.text, fill="white", font=font, anchor="mm")


def _colour(mark: Mark) -> str:
    return _COLOURS.get(mark.outcome, _OTHER_COLOUR)
