"""Whose picture it is, going by the file's name."""

import re
from collections.abc import Sequence

from eigenfaces.imaging.formats import SUFFIXES

# What cameras, phones and programs call a picture.
_NOBODY = re.compile(
    r"(img|image|dsc[a-z]?|_dsc|_mg|dji|pxl|mvimg|pict?|picture|photo|foto|bild|gopr|cimg|imgp|imag|sam|win|wp"
    r"|fb_img|received|signal|scan|frame|face|snapshot|capture|screen ?shot|untitled|unnamed|download|file"
    r"|whatsapp (image|video)|(photo|movie) on|vid|video|mov|movie|mvi|clip|(screen )?recording)"
    r"[\W_]*(e?\d.*)?|p[\dabc]\d{6}.*|[\da-f-]{16,}.*|[\W_]*(\d.*)?",
    re.IGNORECASE,
)
# In person_07_3 the first number belongs to the name.
_NUMBERED = re.compile(r"(s|p|id|subject|person|user|student|class)[ _.-]?\d+", re.IGNORECASE)
# A counter or date, a copy's mark, Yale B's pose code, or Yale's ".happy".
_TAIL = re.compile(r"[ _.(#-]+\d.*|[ _-]+copy\b.*|_P\d\d[A_].*|(?<=\d)\.[a-z].*", re.IGNORECASE)
_DIGITS = "0123456789"


def labels_from(file_names: Sequence[str]) -> list[str | None]:
    """The person in each of one folder's file names, or None where it names nobody."""
    stems = [_stem(name) for name in file_names]
    labels = [_label(stem) for stem in stems]
    # In ada1, ada2, bob1 the digits count pictures; in m1, m2, f1 or emp01, emp02 they tell people apart.
    words = {
        stem: stem.rstrip(_DIGITS)
        for stem, label in zip(stems, labels, strict=True)
        if stem == label and not _NUMBERED.match(stem) and 1 < len(stem.rstrip(_DIGITS)) < len(stem)
    }
    if len(set(words.values())) < 2:
        return labels
    return [words.get(stem, label) for stem, label in zip(stems, labels, strict=True)]


def _stem(file_name: str) -> str:
    stem, dot, suffix = file_name.rpartition(".")
    return stem if dot + suffix.lower() in SUFFIXES else file_name


def _label(stem: str) -> str | None:
    if numbered := _NUMBERED.match(stem):
        return None if _NOBODY.fullmatch(stem) else numbered[0]
    # Samsung's SAM_0001 and Windows' WIN_2024 are cameras, while Sam_1 and Win_1 are people.
    if _NOBODY.fullmatch(stem) and not re.match("[Ss]am|[Ww]in", stem):
        return None
    return _TAIL.sub("", stem)
