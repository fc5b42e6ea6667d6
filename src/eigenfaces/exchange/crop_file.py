"""An exported picture: the grey crop as a PNG file, with the colour portrait in a private chunk of it.

One file then holds all of a face, so moving or deleting it leaves nothing behind.
"""

import zlib

import numpy as np

from eigenfaces.gallery.transfer import Crop
from eigenfaces.imaging import portrait
from eigenfaces.imaging.decode import encode_png

# By PNG's rules for the letters' case: optional, private, and dropped by an editor that changes the pixels.
_CHUNK = b"efPT"
_SIGNATURE_BYTES, _EMPTY_CHUNK_BYTES = 8, 12


def crop_file(crop: Crop) -> bytes:
    png = encode_png(crop.pixels)
    if crop.portrait is None:
        return png
    content = portrait.encode(crop.portrait)
    chunk = len(content).to_bytes(4) + _CHUNK + content + zlib.crc32(_CHUNK + content).to_bytes(4)
    return png[:-_EMPTY_CHUNK_BYTES] + chunk + png[-_EMPTY_CHUNK_BYTES:]


def portrait_in(png: bytes) -> np.ndarray | None:
    start = _SIGNATURE_BYTES
    while start < len(png):
        length = int.from_bytes(png[start : start + 4])
        if png[start + 4 : start + 8] == _CHUNK:
            return portrait.decode(png[start + 8 : start + 8 + length])
        start += length + _EMPTY_CHUNK_BYTES
    return None
