"""The picture formats that are read, told apart by their first bytes and never by a file's name."""

import re
from importlib import import_module
from io import BytesIO
from typing import TYPE_CHECKING

from eigenfaces import extras
from eigenfaces.errors import InputError

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

SIGNATURE_BYTES = 32
SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".hif", ".jfif", ".jpe", ".jpeg", ".jpg", ".mpo"}
    | {".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}
)
# Pictures that cannot be read. In a folder they are reported, not passed over as clutter.
UNREAD_SUFFIXES = frozenset({".arw", ".cr2", ".cr3", ".dng", ".jp2", ".jxl", ".nef", ".orf", ".raf", ".rw2"})

# Naming each reader keeps out the formats for which Pillow starts another program, and imports one
# plugin where `Image.open` imports five or all of them.
_READERS = (
    (rb"\xff\xd8\xff", "PIL.JpegImagePlugin", "JpegImageFile"),
    (rb"\x89PNG", "PIL.PngImagePlugin", "PngImageFile"),
    (rb"P[1-6]\s+[#\d]", "PIL.PpmImagePlugin", "PpmImageFile"),
    (rb"GIF8[79]a", "PIL.GifImagePlugin", "GifImageFile"),
    (rb"BM.{12}.\0\0\0", "PIL.BmpImagePlugin", "BmpImageFile"),
    (rb"II[*+]\0|MM\0[*+]", "PIL.TiffImagePlugin", "TiffImageFile"),
    (rb"RIFF....WEBP", "PIL.WebPImagePlugin", "WebPImageFile"),
    (rb"....ftyp(?:....)*?avi[fs]", "PIL.AvifImagePlugin", "AvifImageFile"),
    (rb"....ftyp(?:he[iv][cxms]|m[is]f1)", "pillow_heif", "HeifImageFile"),
)


def _reader(content: bytes) -> tuple[str, str] | None:
    for signature, module, name in _READERS:
        if re.match(signature, content[:SIGNATURE_BYTES], re.DOTALL):
            return module, name
    return None


def is_picture(start: bytes) -> bool:
    """Whether a file that begins with these SIGNATURE_BYTES is in a format that is read."""
    return _reader(start) is not None


def open_image(content: bytes, name: str) -> "ImageFile":
    """Read a picture's header. Its pixels are decoded on first use."""
    if not content:
        raise InputError(f"{name}: the file is empty")
    reader = _reader(content)
    if reader is None:
        raise InputError(
            f"{name}: not a picture in a format that can be read "
            "(JPEG, PNG, HEIC, AVIF, WebP, TIFF, BMP, GIF or PGM/PPM)"
        )
    module, kind = reader
    if module == "pillow_heif":
        extras.require("heif", f"{name}: reading a HEIC picture")
    return getattr(import_module(module), kind)(BytesIO(content))
