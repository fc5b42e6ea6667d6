"""From a file, bytes, an array or a Pillow image to an upright 8-bit picture."""

import os
import stat
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from io import BytesIO
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PIL import Image

from eigenfaces.errors import EigenfacesError, InputError, LimitError
from eigenfaces.imaging.formats import open_image
from eigenfaces.imaging.pixels import flatten, to_bytes

MAX_PIXELS = 200_000_000
MAX_BYTES = 512 * 2**20

# A large JPEG is first decoded at a half, a quarter or an eighth, down to this longer side.
PREVIEW_SIDE = 1280
_TOO_MANY_PIXELS = f"is past the limit of {MAX_PIXELS // 10**6} megapixels; scale it down"
_ORIENTATION_TAG = 0x0112
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

_limit_lock = threading.Lock()
# Pillow's limit as it was found, once for each decoding under way.
_usual_limits: list[int | None] = []
# A LimitError follows this warning and says the same.
warnings.filterwarnings("ignore", f".* limit of {MAX_PIXELS} pixels", Image.DecompressionBombWarning)


@dataclass(frozen=True, eq=False)
class Picture:
    """An upright picture of `size` (width, height). Make one with `load_picture`.

    `preview` is the grey picture, reduced if it is a large JPEG. `bare` marks a plain array, whose shape
    the caller chose and may have got wrong.
    """

    name: str
    size: tuple[int, int]
    preview: np.ndarray = field(repr=False)
    source: bytes | Image.Image = field(repr=False)
    bare: bool = False
    # Not a cached_property, whose lock in Python 3.11 lets only one picture be decoded at a time.
    _full: list[np.ndarray] = field(default_factory=list, repr=False)
    _colour: dict[int, np.ndarray] = field(default_factory=dict, repr=False)

    @property
    def grey(self) -> np.ndarray:
        """uint8 (height, width)."""
        return self.grey_at(1)

    def grey_at(self, scale: float) -> np.ndarray:
        """The grey picture at no less than `scale` of its size: the preview if that will do."""
        if self.preview.shape[1] >= min(scale, 1) * self.size[0]:
            return self.preview
        if not self._full:
            self._full.append(_decode(self.source, "L", self.name, max(self.size))[0])
        return self._full[0]

    def rgb_at(self, scale: float) -> np.ndarray:
        """The colour picture at no less than `scale` of its size."""
        side = PREVIEW_SIDE if self.preview.shape[1] >= min(scale, 1) * self.size[0] else max(self.size)
        if side not in self._colour:
            self._colour[side] = self.rgb(side)
        return self._colour[side]

    def rgb(self, side: int | None = None) -> np.ndarray:
        """uint8 (height, width, 3), decoded on each call. A JPEG may come reduced, down to `side`."""
        return _decode(self.source, "RGB", self.name, side or max(self.size))[0]


ImageLike: TypeAlias = str | os.PathLike[str] | bytes | np.ndarray | Image.Image | Picture


def load_picture(image: ImageLike, name: str | None = None) -> Picture:
    """Decode a picture. `name` is what messages call it; a path names itself.

    Arrays are (h, w), or (h, w, channels) in the order RGB(A).
    """
    source: bytes | Image.Image
    if isinstance(image, Picture):
        return image if name in (None, image.name) else replace(image, name=str(name))
    if isinstance(image, str | os.PathLike):
        name = name or os.fspath(image)
        source = _read(Path(image), name)
    elif isinstance(image, bytes | bytearray | memoryview):
        name = name or "<bytes>"
        _check_bytes(len(image), name)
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
    preview, size = _decode(source, "L", name, PREVIEW_SIDE)
    return Picture(name, size, preview, source, bare=hasattr(image, "__array__"))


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


def _read(path: Path, name: str) -> bytes:
    try:
        status = path.stat()
        if stat.S_ISREG(status.st_mode):
            _check_bytes(status.st_size, name)
            return path.read_bytes()
    except LimitError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"{name}: cannot be read: {getattr(error, 'strerror', error)}") from error
    raise InputError(f"{name}: is {'a folder' if path.is_dir() else 'a device or pipe'}, not a picture file")


def _check_bytes(count: int, name: str) -> None:
    if count > MAX_BYTES:
        raise LimitError(
            f"{name}: {count / 2**20:,.0f} MiB is past the limit of {MAX_BYTES >> 20} MiB a picture"
        )


def _check_pixels(width: int, height: int, name: str) -> None:
    if width * height == 0:
        raise InputError(f"{name}: has no pixels")
    if width * height > MAX_PIXELS:
        raise LimitError(f"{name}: {width}x{height} {_TOO_MANY_PIXELS}")


def _from_array(array: np.ndarray, name: str) -> Image.Image:
    if not (array.ndim == 2 or (array.ndim == 3 and 1 <= array.shape[2] <= 4)):
        raise InputError(
            f"{name}: an array of shape {array.shape} is not one picture; "
            "give (height, width) or (height, width, 3)"
        )
    _check_pixels(array.shape[1], array.shape[0], name)
    pixels = to_bytes(array, name)
    return Image.fromarray(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels)


def _decode(
    source: bytes | Image.Image, mode: str, name: str, side: int
) -> tuple[np.ndarray, tuple[int, int]]:
    """Upright pixels, whose longer side a JPEG may cut down to `side`, and the full upright size."""
    with _explained(name), _own_pixel_limit():
        image = open_image(source, name) if isinstance(source, bytes) else source
        width, height = image.size
        _check_pixels(width, height, name)
        reduced = False
        if image is not source and image.format == "JPEG":
            share = min(1, side / max(width, height))
            image.draft(mode, (max(1, round(width * share)), max(1, round(height * share))))
            reduced = image.size != (width, height)
        image.load()
        # Read only now: some formats turn themselves upright as they load.
        turn = _turn(image)
        flat = flatten(image, mode, name)
        upright = flat if turn is None else flat.transpose(turn)
        if not reduced:
            return np.asarray(upright), upright.size
        return np.asarray(upright), (width, height) if upright.size == flat.size else (height, width)


def _turn(image: Image.Image) -> Image.Transpose | None:
    # Cameras and editors write broken metadata beside good pixels; viewers show those as they are stored.
    with suppress(Exception):
        if image.info.keys() & {"exif", "xmp", "XML:com.adobe.xmp", "Raw profile type exif"}:
            return _TURNS.get(image.getexif().get(_ORIENTATION_TAG, 1))
    return None


@contextmanager
def _own_pixel_limit() -> Iterator[None]:
    """Lift Pillow's limit, which warns of a 108-megapixel photo, to ours while any thread here decodes."""
    with _limit_lock:
        _usual_limits.append(_usual_limits[0] if _usual_limits else Image.MAX_IMAGE_PIXELS)
        if _usual_limits[0] is not None:
            Image.MAX_IMAGE_PIXELS = max(_usual_limits[0], MAX_PIXELS)
    try:
        yield
    finally:
        with _limit_lock:
            usual = _usual_limits.pop()
            if not _usual_limits:
                Image.MAX_IMAGE_PIXELS = usual


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except EigenfacesError:
        raise
    except Image.DecompressionBombError as error:
        raise LimitError(f"{name}: {_TOO_MANY_PIXELS}") from error
    except MemoryError as error:
        raise LimitError(f"{name}: too large to decode in memory; scale it down") from error
    except Exception as error:  # Each decoder has its own idea of what to raise.
        cause = " ".join(str(error).split())
        raise InputError(f"{name}: the picture is cut off or damaged ({cause})") from error
