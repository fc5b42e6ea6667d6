"""From a file, bytes, an array or a Pillow image to an upright 8-bit picture."""

import math
import os
import stat
from dataclasses import dataclass, field, replace
from io import BytesIO
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PIL import Image

from eigenfaces.errors import InputError
from eigenfaces.gallery_locks import not_a_gallery
from eigenfaces.imaging.decoder import Decoded, decode, reduction_for
from eigenfaces.imaging.limits import check_bytes, check_pixels
from eigenfaces.imaging.pixels import to_bytes

# Faces are sought at this longer side, or at this shorter side if that is more, as in a panorama.
_SEARCHED_LONG_SIDE, _SEARCHED_SHORT_SIDE = 1280, 720
# A detector needs over 100 bytes for each pixel that it searches.
MOST_SEARCHED_PIXELS = 3_200_000
# This share of that size will do, where a JPEG decodes straight to it.
_NEAR_ENOUGH = 0.77


@dataclass(frozen=True, eq=False)
class Picture:
    """An upright picture of `size` (width, height). Make one with `load_picture`.

    A large JPEG is decoded at a half, a quarter or an eighth of its size, and again if more is needed.
    `bare` marks a plain array, whose shape the caller chose and may have got wrong.
    """

    name: str
    size: tuple[int, int]
    source: bytes | Image.Image = field(repr=False)
    bare: bool
    # By their reduction. The first is the smallest, and settles whether colour is decoded with the grey.
    _decodings: dict[int, Decoded] = field(repr=False)

    @property
    def preview(self) -> np.ndarray:
        """The grey picture as it was first decoded."""
        return self._first.grey

    @property
    def orientation(self) -> int:
        """The EXIF orientation, 1 to 8, by which the stored pixels were turned upright."""
        return self._first.orientation

    @property
    def xmp(self) -> bytes | None:
        """The XMP packet inside the file."""
        return self._first.xmp

    @property
    def grey(self) -> np.ndarray:
        """uint8 (height, width)."""
        return self.grey_at(1)

    def grey_at(self, scale: float) -> np.ndarray:
        """The grey picture at no less than `scale` of its size."""
        return self._decoded(scale, colour=False).grey

    def colour_at(self, scale: float) -> Image.Image:
        """The picture at no less than `scale` of its size, in the mode L, RGB or YCbCr."""
        image = self._decoded(scale, colour=True).colour
        assert image is not None
        return image

    def rgb(self, side: int | None = None) -> np.ndarray:
        """uint8 (height, width, 3), decoded on each call. A JPEG may come reduced, down to `side`."""
        scale = side / max(self.size) if side else 1
        image = decode(self.source, self.name, lambda _: scale, "RGB").colour
        assert image is not None
        return np.asarray(image.convert("RGB"))

    @property
    def _first(self) -> Decoded:
        return self._decodings[max(self._decodings)]

    def _decoded(self, scale: float, colour: bool) -> Decoded:
        reduction = min(reduction_for(scale), max(self._decodings))
        held = self._decodings.get(reduction)
        if held is None or (colour and held.colour is None):
            mode = "YCbCr" if colour or self._first.colour else "L"
            held = self._decodings[reduction] = decode(self.source, self.name, lambda _: 1 / reduction, mode)
        return held


def search_scale(size: tuple[int, int]) -> float:
    """The share of its size at which a picture is searched for faces."""
    scale = min(1, max(_SEARCHED_LONG_SIDE / max(size), _SEARCHED_SHORT_SIDE / min(size)))
    scale = min(scale, math.sqrt(MOST_SEARCHED_PIXELS / math.prod(size)))
    return min(scale, 1 / reduction_for(_NEAR_ENOUGH * scale))


ImageLike: TypeAlias = str | os.PathLike[str] | bytes | np.ndarray | Image.Image | Picture


def load_picture(image: ImageLike, name: str | None = None, *, colour: bool = False) -> Picture:
    """Decode a picture. `name` is what messages call it; a path names itself.

    Arrays are (h, w), or (h, w, channels) in the order RGB(A). `colour` says that the colours will be
    needed, which saves decoding twice.
    """
    source: bytes | Image.Image
    if isinstance(image, Picture):
        return image if name in (None, image.name) else replace(image, name=str(name))
    if isinstance(image, str | os.PathLike):
        name = name or os.fspath(image)
        source = read_picture_file(Path(image), name)
    elif isinstance(image, bytes | bytearray | memoryview):
        name = name or "<bytes>"
        check_bytes(len(image), name)
        source = bytes(image)
    elif isinstance(image, Image.Image):
        name = name or os.fsdecode(getattr(image, "filename", "")) or "<image>"
        source = image
    elif hasattr(image, "__array__"):
        name = name or "<array>"
        source = _from_array(np.asarray(image), name)
    else:
        raise InputError(
            f"a picture is a path, bytes, an array or a Pillow image, not {type(image).__name__}"
        )
    first = decode(source, name, search_scale, "YCbCr" if colour else "L")
    return Picture(name, first.size, source, hasattr(image, "__array__"), {first.reduction: first})


def load_frame(frame: np.ndarray, name: str) -> Picture:
    """A grey or RGB video frame. Unlike a bare array it may have any shape, whatever the gallery's."""
    return replace(load_picture(frame, name), bare=False)


def encode_png(array: np.ndarray) -> bytes:
    """A grey (h, w) or colour (h, w, 3 or 4) array as a PNG file."""
    file = BytesIO()
    _from_array(array, "<array>").save(file, "PNG")
    return file.getvalue()


def resize(grey: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """uint8 (h, w) at `size` (width, height), antialiased; the same array if it has that size."""
    if grey.shape[1::-1] == tuple(size):
        return grey
    return np.asarray(Image.fromarray(grey).resize(size, Image.Resampling.LANCZOS, reducing_gap=4))


def read_picture_file(path: Path, name: str) -> bytes:
    try:
        status = path.stat()
        if stat.S_ISREG(status.st_mode):
            check_bytes(status.st_size, name)
            with not_a_gallery(path):
                return path.read_bytes()
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"{name}: cannot be read: {getattr(error, 'strerror', error)}") from error
    raise InputError(f"{name}: is {'a folder' if path.is_dir() else 'a device or pipe'}, not a picture file")


def _from_array(array: np.ndarray, name: str) -> Image.Image:
    if not (array.ndim == 2 or (array.ndim == 3 and 1 <= array.shape[2] <= 4)):
        raise InputError(
            f"{name}: an array of shape {array.shape} is not one picture; "
            "give (height, width) or (height, width, 3)"
        )
    check_pixels(array.shape[1], array.shape[0], name)
    pixels = to_bytes(array, name)
    return Image.fromarray(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels)
