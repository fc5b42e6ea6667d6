"""Files that Pillow refuses although the whole picture is in them."""

import re
from io import BytesIO

from PIL import Image

_END_OF_IMAGE = b"\xff\xd9"
# A JPEG decoder reads a few bytes past the last block. More would stand in for blocks that are missing.
_READ_AHEAD = 8
_PNG_SIGNATURE_BYTES = 8
_COMPRESSED_METADATA = (b"iTXt", b"zTXt", b"iCCP")


def repaired(content: bytes) -> bytes | None:
    """A version of the file that is worth a second try, if there is one."""
    if content.startswith(b"\xff\xd8"):
        return _with_ending(content)
    return _without_compressed_metadata(content) if content.startswith(b"\x89PNG") else None


def _with_ending(jpeg: bytes) -> bytes | None:
    """A JPEG that lacks its end marker. One that lacks part of its picture still fails, or gives None."""
    jpeg = jpeg.removesuffix(b"\xff")
    image = Image.open(BytesIO(jpeg), formats=["JPEG"])
    if not image.info.get("progressive"):
        return jpeg + bytes(_READ_AHEAD)
    if _coefficients_finished(jpeg) < 64 * len(image.getbands()):
        return None
    # A progressive file needs the marker, after which the decoder makes up whatever is missing.
    # Nothing is missing if the bytes put before the marker have no effect.
    first, second = (jpeg + filler * 64 + _END_OF_IMAGE for filler in (b"\0", b"\xaa"))
    return first if _pixels(first) == _pixels(second) else None


def _coefficients_finished(jpeg: bytes) -> int:
    """How many coefficients of a block, over all channels, have a scan for their last bit (T.81, B.2.3)."""
    count = 0
    for header in re.finditer(rb"\xff\xda\0[\x08\x0a\x0c\x0e]([\1-\4])", jpeg):
        channels = header[1][0]
        start = header.end() + 2 * channels
        first, last, bits = jpeg[start : start + 3]
        is_of_a_thumbnail = (first, last) == (0, 63)
        if bits % 16 == 0 and not is_of_a_thumbnail:
            count += channels * (last - first + 1)
    return count


def _pixels(jpeg: bytes) -> bytes:
    return Image.open(BytesIO(jpeg), formats=["JPEG"]).tobytes()


def _without_compressed_metadata(png: bytes) -> bytes:
    """Pillow refuses a PNG whose text or colour profile unpacks to over 1 MB, as an editor's history can."""
    start, kept = _PNG_SIGNATURE_BYTES, [png[:_PNG_SIGNATURE_BYTES]]
    while start < len(png):
        # A chunk is its data's length, its type, its data and a checksum.
        end = start + 12 + int.from_bytes(png[start : start + 4])
        if png[start + 4 : start + 8] not in _COMPRESSED_METADATA:
            kept.append(png[start:end])
        start = end
    return b"".join(kept)
