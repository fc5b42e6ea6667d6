"""Lists of `path;label` lines, as OpenCV's users keep them and as spreadsheets save them."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from eigenfaces.errors import InputError
from eigenfaces.sources.columns import Columns, find_columns, is_picture_path, may_be_path
from eigenfaces.sources.listing import Entry, Listing
from eigenfaces.sources.names import clean_name
from eigenfaces.sources.text import read_text

_SEPARATORS = "\t;,| "
_SAMPLE_ROWS = 1000
# pandas writes the label 12 as 12.0 when its column has a gap.
_WHOLE_NUMBER = re.compile(r"^([0-9]+)\.0$")
# What spreadsheets and data frames write for a missing value. As a label it would merge different people.
_MISSING = {"#N/A", "N/A", "n/a", "NA", "NaN", "nan", "NULL", "null", "None", "<NA>", "-", "?"}


def read_list(path: Path, listing: Listing) -> None:
    """Add the list's pictures. A bad line is a failure of its own; a bad list raises InputError."""
    text = read_text(path)
    try:
        rows = list(_rows(text, _separator(text)))
        columns = find_columns([cells for _, cells in rows[:_SAMPLE_ROWS]])
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    rows = [(line, cells) for line, cells in rows[columns.first_row :] if cells != columns.header]
    typed = [cell for _, cells in rows[:_SAMPLE_ROWS] for cell in cells[columns.path : columns.path + 1]]
    folder = _base_folder(typed, path.parent)
    for line, cells in rows:
        try:
            listing.entries.append(_entry(cells, columns, folder))
        except InputError as error:
            listing.fail(path, f"line {line}: {error}")


def _separator(text: str) -> str:
    """The separator that cuts the most paths out of the first lines, so names may hold the others."""
    lines = [line for line in text[:100_000].split("\n") if line.strip() and not _is_comment(line)][:50]

    def merit(separator: str) -> tuple[int, int, int]:
        rows = [cells for line in lines for _, cells in _rows(line, separator)]
        pictures = sum(any(map(is_picture_path, row)) for row in rows)
        if pictures and separator == " ":
            return pictures, 0, 0  # a line that is one whole path is not cut at its spaces
        cut = [row for row in rows if len(row) > 1]
        return pictures, sum(any(map(may_be_path, row)) for row in cut), len(cut)

    return max(_SEPARATORS, key=merit)


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Line numbers and cells, without blank lines, comments and empty cells at the end."""
    lines = ("\n" if _is_comment(line) else line for line in io.StringIO(text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from error


def _is_comment(line: str) -> bool:
    """Whether it is a code fence or starts with `#`, other than as a heading (`#,Photo`) or in `#1.png`."""
    return re.match(r"```|\s*#(?![\t;,|\d])", line) is not None


def _entry(cells: list[str], columns: Columns, folder: Path) -> Entry:
    width = max(len(columns.header), columns.path + 1, (columns.label or 0) + 1)
    if len(cells) > width:
        raise InputError(f"has {len(cells)} fields, not {width}; quote a field that holds the separator")
    cells = cells + [""] * (width - len(cells))
    if not cells[columns.path]:
        raise InputError("has no path")
    label = "" if columns.label is None else _WHOLE_NUMBER.sub(r"\1", cells[columns.label])
    if is_picture_path(label):
        raise InputError(f"has a second picture, {label!r}, in place of a name")
    is_named = label and label not in _MISSING
    return Entry(_locate(cells[columns.path], folder), clean_name(label) if is_named else None)


def _base_folder(cells: Sequence[str], own: Path) -> Path:
    """The list's own folder, unless its pictures are found only from the working folder."""
    for folder in (own, Path()):
        if any(os.path.isfile(_locate(cell, folder)) for cell in cells):  # noqa: PTH113
            return folder
    return own


def _locate(cell: str, folder: Path) -> Path:
    """The file that a cell means, though it was typed on another system."""
    typed = os.path.expanduser(cell.replace("\\", "/"))  # noqa: PTH111
    if not typed.isascii():
        for spelling in (typed, unicodedata.normalize("NFC", typed), unicodedata.normalize("NFD", typed)):
            if os.path.exists(folder / spelling):  # noqa: PTH110
                return folder / spelling
    return folder / typed
