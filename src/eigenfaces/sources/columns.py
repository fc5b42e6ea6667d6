"""Which of a list's columns hold the path and the label, going by its text alone."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from eigenfaces.errors import InputError
from eigenfaces.sources.walking import PICTURE_SUFFIXES

# Headings are compared in lower case, without spaces or punctuation.
_PATH_HEADING = re.compile(r"(file|photo|picture|image|img)(name|path|file)?|path")
# Headings of a whole name, best first.
_LABEL_HEADINGS = [
    re.compile(heading)
    for heading in (
        "label",
        "fullname",
        "person(name)?",
        "name",
        "(student|pupil|employee|member)(name)?",
        "subject",
        "identity",
    )
]
_PART_OF_NAME = re.compile(r"(sur|last|family|first|fore|given)name")
# A slash, or a suffix as in subject01.happy.
_PATH_WITHOUT_PICTURE_SUFFIX = re.compile(r"\S*\w[/\\]\w\S*|\S*\w\.[A-Za-z]\w+")


class Columns(NamedTuple):
    first_row: int  # titles and the header lie above it
    header: list[str]  # empty if there is none
    path: int
    label: int | None


def find_columns(rows: Sequence[list[str]]) -> Columns:
    """The layout of a list with these first rows. Raises InputError, without the file's name, if unclear."""
    first, path = _first_path(rows)
    header = rows[first - 1] if first and len(rows[first - 1]) > max(path, 1) else []
    headings = {index: _plain(cell) for index, cell in enumerate(header) if cell and index != path}
    # The shortest row counts: a longer one has a stray separator, and is reported on its own.
    filled = [{index for index, cell in enumerate(row) if cell} - {path} for row in rows[first:]]
    others = min(filter(None, filled), key=len, default=set())
    return Columns(first, header, path, _label_column(headings, others))


def is_picture_path(cell: str) -> bool:
    return cell.lower().endswith(PICTURE_SUFFIXES)


def may_be_path(cell: str) -> bool:
    return is_picture_path(cell) or _PATH_WITHOUT_PICTURE_SUFFIX.fullmatch(cell) is not None


def _first_path(rows: Sequence[list[str]]) -> tuple[int, int]:
    """The row and column of the first path."""
    for is_path in (is_picture_path, may_be_path):
        counts = Counter(index for row in rows for index, cell in enumerate(row) if is_path(cell))
        if counts:
            column = counts.most_common(1)[0][0]
            cells = [row[column] if column < len(row) else "" for row in rows]
            first = next(index for index, cell in enumerate(cells) if is_path(cell))
            # Rows above it with another kind of path, or with none, are not the header.
            while first and (may_be_path(cells[first - 1]) or _lacks_path(rows[first - 1], column)):
                first -= 1
            return first, column
    for index, row in enumerate(rows):
        for column, cell in enumerate(row):
            if len(row) > 1 and _PATH_HEADING.fullmatch(_plain(cell)):
                return index + 1, column
    raise InputError("neither a picture nor a list of pictures, whose lines read path;label")


def _lacks_path(row: list[str], column: int) -> bool:
    is_header = any(heading.fullmatch(_plain(cell)) for heading in _LABEL_HEADINGS for cell in row)
    return not is_header and not any(row[column : column + 1]) and len(row) > column


def _label_column(headings: dict[int, str], filled: set[int]) -> int | None:
    has_name_in_parts = any(map(_PART_OF_NAME.fullmatch, headings.values()))
    for wanted in _LABEL_HEADINGS:
        found = [index for index, heading in headings.items() if wanted.fullmatch(heading)]
        # Beside Surname, Name is a first name, which different people share.
        if len(found) == 1 and not (wanted.pattern == "name" and has_name_in_parts):
            return found[0]
    if has_name_in_parts and len(headings) > 1:
        raise InputError("has the name in several columns; join them in one, headed 'Full Name'")
    candidates = set(headings) if len(headings) > 1 or (headings and set(headings) <= filled) else filled
    if len(candidates) <= 1:
        return min(candidates, default=None)
    # Among other columns, Class may be a school class, which is not a person.
    columns = {heading: index for index, heading in headings.items()}
    if "id" in columns and "class" not in columns:
        return columns["id"]
    raise InputError("has several columns beside the path; add a header that calls one 'label'")


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.lower())
