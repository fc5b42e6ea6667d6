"""People's names: one spelling for each, safe to print and to use as a file's name."""

import hashlib
import re
import sys
import unicodedata

from eigenfaces.errors import InputError
from eigenfaces.wording import UNPRINTABLE

MAX_NAME_LENGTH = 200

# These come along unseen when text is pasted. The joiners, which some scripts need, are not among them.
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff]")
_NOT_IN_FILE_NAMES = re.compile(r'[<>:"/\\|?*]')
_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
_MAX_FILE_NAME_BYTES = 200


def clean_name(name: str) -> str:
    """The name in composed form (NFC), trimmed, with single plain spaces."""
    if not isinstance(name, str):
        raise InputError(f"a name must be text, not {type(name).__name__}")
    if UNPRINTABLE.search(name.strip()):
        raise InputError(f"the name {name[:60]!r} holds a control character or bytes that are not text")
    name = unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", name).split()))
    if not name:
        raise InputError("a name cannot be empty")
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"the name {name[:30]!r}... is longer than {MAX_NAME_LENGTH} characters")
    return name


def safe_file_name(name: str) -> str:
    """One visible path component on any system: the name itself where it can be.

    A name that had to change gets a short digest, so that two such names do not share a file.
    """
    safe = _NOT_IN_FILE_NAMES.sub("_", UNPRINTABLE.sub("_", name)).strip(". ")
    encoding = sys.getfilesystemencoding()  # not UTF-8 in every locale
    safe = safe.encode(encoding, "ignore")[:_MAX_FILE_NAME_BYTES].decode(encoding, "ignore")
    if _WINDOWS_DEVICES.match(safe) or not safe:
        safe = f"_{safe}"
    if safe == name:
        return name
    return f"{safe}-{hashlib.sha256(name.encode(errors='surrogatepass')).hexdigest()[:8]}"
