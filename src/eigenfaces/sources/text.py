"""The text of a list or a pairs file."""

import math
import re
from pathlib import Path

from eigenfaces.errors import InputError, LimitError
from eigenfaces.gallery_locks import not_a_gallery

MAX_LIST_BYTES = 256 * 2**20

# In order of preference. A list is too short to tell code pages apart: left free to choose,
# charset_normalizer reads Núñez as Núńez and Müller as M³ller.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
# Spellings that Western names do not have, but that other code pages give when read as Windows-1252.
_MISREAD = re.compile(
    r"[£¥³¹º¼¾¿¯ŒŸ][a-z]|[a-z][£¥³¹¼¾¿¯]"  # Łukasz, Wałęsa
    r"|ø[áíé]|[aeo]è|iè\b|iæ\b|[ñì][b-df-hj-np-tv-z]|õ[^e]"  # Dvořák, Kovač, Petrović, Zieliński, Erdős
    r"|[ðþýÐÞÝ]"  # Erdoğan, Ayşe, Yılmaz; Icelandic has the same bytes
    r"|[a-z][ŽŸŠƒˆ‚„‡†‰‘—˜™›]|[a-z]–[a-z]"  # Mac Roman and DOS
    r"|[ÂÃÄÅ][^\0-\x7fÀ-ÿ]|[^\0-\x7f]{4}|[À-ÿ]{3}"  # partly UTF-8; Cyrillic, Greek, Chinese
)


def read_text(path: Path) -> str:
    """The text with plain line ends, from UTF-8, UTF-16 with a byte order mark, or Windows-1252."""
    from charset_normalizer import from_bytes

    try:
        with not_a_gallery(path), path.open("rb") as file:
            content = file.read(MAX_LIST_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from error
    if len(content) > MAX_LIST_BYTES:
        raise LimitError(
            f"{path}: is not a picture, and is past the limit of {MAX_LIST_BYTES >> 20} MiB a list"
        )
    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    reading = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    if reading is None or "\0" in str(reading):
        raise InputError(f"{path}: neither a picture nor text that can be read; save a list as CSV in UTF-8")
    text = str(reading).replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")
    if reading.encoding == "cp1252" and (doubt := _MISREAD.search(text)):
        lines_above = text.count("\n", 0, doubt.start())
        line = text.split("\n")[lines_above]
        raise InputError(
            f"{path}: line {lines_above + 1}: the encoding is unclear, so {line[:80]!r} may be misspelt;"
            " save the list as CSV in UTF-8"
        )
    return text
