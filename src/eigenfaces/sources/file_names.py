"""Whose picture it is, going by the file's name."""

import re
from collections.abc import Sequence

from eigenfaces.imaging.formats import SUFFIXES, UNREAD_SUFFIXES

# What cameras, phones and programs call a picture.
_CAMERA_NAME = re.compile(
    r"(img|images?|dsc[a-z]?|_dsc|_mg|dji|pxl|mvimg|pict?|picture|photo|foto|bild|gopr|cimg|imgp|imag|wp"
    r"|(?-i:SAM|WIN)"  # Samsung's SAM_0001 and Windows' WIN_2024, while Sam_1 and Win_1 are people
    r"|fb_img|received|signal|scan|frame|face|snapshot|capture|screen ?shot|untitled|unnamed|download|file"
    r"|whatsapp (image|video)|(photo|movie) on|vid|video|mov|movie|mvi|clip|(screen )?recording)"
    r"[\W_]*(e?\d.*)?|p[\dabc]\d{6}.*|[\da-f-]{16,}.*|[\W_]*(\d.*)?",
    re.IGNORECASE,
)
# After a word for a kind of person, the first number tells people apart: person_07_3 shows person_07.
_NUMBERED_PERSON = re.compile(
    r"(s|p|id|subject|person|user|class|student|pupil|emp|employee|staff|member|guest|visitor|patient"
    r"|participant|player|customer)[ _.#-]?\d+",
    re.IGNORECASE,
)
# A counter or date, a copy's mark, Yale B's pose code, or Yale's ".happy".
_ENDING = re.compile(r"[ _.(#-]+\d.*|[ _-]+copy\b.*|_P\d\d[A_].*|(?<=\d)\.[a-z].*", re.IGNORECASE)
# A word and a counter with nothing between them. A number with a leading zero is somebody's, as in yaleB01.
_JOINED_COUNTER = re.compile(r"(\D{2,})[1-9]\d?")


def labels_from(file_names: Sequence[str]) -> list[str | None]:
    """The person in each of one folder's file names, or None where it names nobody."""
    stems = [stem_of(name) for name in file_names]
    labels = [_label(stem) for stem in stems]
    words = {
        stem: joined[1]
        for stem, label in zip(stems, labels, strict=True)
        if stem == label and not _NUMBERED_PERSON.match(stem) and (joined := _JOINED_COUNTER.fullmatch(stem))
    }
    # ada1, ada2, bob1 count pictures. A word that also has numbers like 01 or 100 numbers its people.
    kept = {stem.rstrip("0123456789") for stem in stems if stem not in words and stem[-1:].isdigit()}
    words = {stem: word for stem, word in words.items() if word not in kept}
    if len(set(words.values())) < 2:
        return labels
    return [words.get(stem, label) for stem, label in zip(stems, labels, strict=True)]


def is_numbered_person(label: str) -> bool:
    return _NUMBERED_PERSON.fullmatch(label) is not None


def stem_of(file_name: str) -> str:
    """The name without a picture's suffix. Any other suffix stays, as in `Dr. Ada`."""
    stem, dot, suffix = file_name.rpartition(".")
    suffix = dot + suffix.lower()
    return stem if suffix in SUFFIXES or suffix in UNREAD_SUFFIXES else file_name


def _label(stem: str) -> str | None:
    if _CAMERA_NAME.fullmatch(stem):
        return None
    person = _NUMBERED_PERSON.match(stem)
    return person[0] if person else _ENDING.sub("", stem)
