"""One pass of Pillow over a file: upright 8-bit pixels, and the metadata that comes with them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import numpy as np
from PIL import Image

from eigenfaces.errors import EigenfacesError, InputError, LimitError
from eigenfaces.imaging.formats import open_image
from eigenfaces.imaging.limits import MAX_BYTES, check_pixels, past_pillows_limit
from eigenfaces.imaging.pixels import flatten
from eigenfaces.imaging.repair import repaired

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


class Decoded(NamedTuple):
    """Upright pixels at 1 / `reduction` of the picture's `size`. `colour` has the mode L, RGB or YCbCr."""

    grey: np.ndarray
    colour: Image.Image | None
    reduction: int
    size: tuple[int, int]
    orientation: int
    xmp: bytes | None


def reduction_for(scale: float) -> int:
    """The most by which a JPEG decoder can reduce a picture that is needed at `scale` of its size."""
    return next((factor for factor in (8, 4, 2) if factor * scale <= 1), 1)


def decode(
    source: bytes | Image.Image, name: str, scale_for: Callable[[tuple[int, int]], float], mode: str
) -> Decoded:
    """Decode at no less than `scale_for(size)` of the size.

    `mode` is "L" for grey alone, "YCbCr" for the very same grey and colour too, or "RGB" for exact colours.
    """
    with _explained(name):
        try:
            return _decode(source, name, scale_for, mode)
        except (OSError, ValueError) as error:
            if isinstance(source, bytes) and not isinstance(error, EigenfacesError):
                with suppress(OSError, ValueError):
                    if second_try := repaired(source):
                        return _decode(second_try, name, scale_for, mode)
            raise


def _decode(
    source: bytes | Image.Image, name: str, scale_for: Callable[[tuple[int, int]], float], mode: str
) -> Decoded:
    image = open_image(source, name) if isinstance(source, bytes) else source
    width, height = image.size
    check_pixels(width, height, name)
    is_jpeg_file = image is not source and image.format == "JPEG"
    if is_jpeg_file:
        factor = reduction_for(scale_for(image.size))
        image.draft(
            "RGB" if _is_stored_as_rgb(image) else mode, (max(1, width // factor), max(1, height // factor))
        )
        # In one piece, the file is decoded without taking Python's lock from other threads again and again.
        image.decodermaxblock = MAX_BYTES  # type: ignore[attr-defined]
    reduction = round(width / image.width)
    # A TIFF turns itself upright as it loads, and then forgets its orientation.
    orientation = _orientation(image) if image.format == "TIFF" else None
    image.load()
    turn, colour = _orientation(image), mode != "L"
    if image.mode == "YCbCr":
        grey, coloured = image.getchannel("Y"), image if is_jpeg_file else image.convert("RGB")
    else:
        grey = flatten(image, "L", name)
        coloured = flatten(image, "RGB", name) if colour and image.mode != "L" else grey
    if not is_jpeg_file:
        width, height = grey.size
    if turn in _TURNS:
        grey = grey.transpose(_TURNS[turn])
        coloured = coloured.transpose(_TURNS[turn]) if colour else coloured
    xmp = image.info.get("xmp")
    return Decoded(
        np.asarray(grey),
        coloured if colour else None,
        reduction,
        (height, width) if turn > 4 else (width, height),
        orientation or image.info.get("original_orientation") or turn,
        xmp.encode() if isinstance(xmp, str) else xmp or None,
    )


def _is_stored_as_rgb(jpeg: Image.Image) -> bool:
    """Nearly every colour JPEG is stored as YCbCr, whose first channel is the grey picture."""
    channels = bytes(channel[0] for channel in getattr(jpeg, "layer", ()))
    return jpeg.info.get("adobe_transform") == 0 or channels == b"RGB"


def _orientation(image: Image.Image) -> int:
    # Cameras and editors write broken metadata beside good pixels; viewers show those as they are stored.
    with suppress(Exception):
        keys = {"exif", "xmp", "XML:com.adobe.xmp", "Raw profile type exif"}
        if image.format == "TIFF" or keys & image.info.keys():
            orientation = image.getexif().get(_ORIENTATION_TAG, 1)
            return int(orientation) if orientation in _TURNS else 1
    return 1


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except EigenfacesError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise past_pillows_limit(name) from error
    except MemoryError as error:
        raise LimitError(f"{name}: too large to decode in memory; scale it down") from error
    except Exception as error:  # Each decoder has its own idea of what to raise.
        cause = " ".join(str(error).split())
        raise InputError(f"{name}: the picture is cut off or damaged ({cause})") from error
