"""Lists of `path;label` lines, as OpenCV's users keep them and as spreadsheets save them."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from eigenfaces.errors import InputError, LimitError
from eigenfaces.gallery_locks import not_a_gallery
from eigenfaces.imaging.formats import SUFFIXES
from eigenfaces.sources.listing import Entry, Listing
from eigenfaces.sources.names import clean_name

MAX_LIST_BYTES = 256 * 2**20

_SEPARATORS = ";\t,| "
# pandas writes the label 12 as 12.0 when its column has a gap.
_WHOLE_NUMBER = re.compile(r"^([0-9]+)\.0$")
_LABEL_HEADINGS = ("label", "person", "name", "subject", "identity", "class", "id")


def read_text(path: Path) -> str:
    """A list's text, with plain line ends."""
    try:
        with not_a_gallery(path), path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_LIST_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from error
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{path}: neither a picture nor UTF-8 text; save a list as CSV in UTF-8")
    if len(text) > MAX_LIST_BYTES:
        raise LimitError(f"{path}: is past the limit of {MAX_LIST_BYTES >> 20} MiB a list; split it")
    return text


def read_list(path: Path, listing: Listing) -> None:
    """Add the list's pictures. A bad line is a failure of its own; a bad list raises InputError."""
    text = read_text(path)
    rows = list(_rows(text, _separator(text, path), path))
    first, column, folder = _first_picture(rows, path)
    label_column = _label_column(rows[first - 1][1] if first else [], rows[first:], column, path)
    header = rows[first - 1][1] if first else None
    width = max(len(header or ()), column + 1, (label_column or 0) + 1)
    for line, cells in rows[first:]:
        if cells == header:
            continue
        try:
            if len(cells) > width:
                raise InputError(
                    f"has {len(cells)} fields, not {width}; quote a field that holds the separator"
                )
            padded = cells + [""] * (width - len(cells))
            if not padded[column]:
                raise InputError("has no path")
            label = "" if label_column is None else _WHOLE_NUMBER.sub(r"\1", padded[label_column])
            listing.entries.append(
                Entry(_locate(padded[column], folder), clean_name(label) if label else None)
            )
        except InputError as error:
            listing.fail(path, f"line {line}: {error}")


def _separator(text: str, path: Path) -> str:
    """The separator that cuts a picture's path out of the first lines, so names may hold the others."""
    lines = [line for line in text[:100_000].split("\n") if line.strip() and not line.startswith("#")][:20]

    def merit(separator: str) -> tuple[int, int]:
        rows = [cells for line in lines for _, cells in _rows(line, separator, path)]
        paths = sum(any(map(_has_picture_suffix, row)) for row in rows)
        paths += sum(_path_column(row, path.parent) is not None for row in rows)
        return paths, 0 if separator == " " else sum(len(row) > 1 for row in rows)

    return max(_SEPARATORS, key=merit)


def _rows(text: str, separator: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    """Line numbers and cells, without blank lines and comments."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = _trim(row)
            if cells and not (cells[0].startswith("#") and not (path.parent / cells[0]).is_file()):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{path}: line {reader.line_num}: {error}") from error


def _trim(row: list[str]) -> list[str]:
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _first_picture(rows: list[tuple[int, list[str]]], path: Path) -> tuple[int, int, Path]:
    """The row and column of the first picture, and the folder that the paths start from."""
    for folder in (path.parent, Path()):
        for index, (_, cells) in enumerate(rows[:1000]):
            if (column := _path_column(cells, folder)) is not None:
                # Missing pictures above this one are failures to report, not a header.
                while index and any(_names_a_file(cell) for cell in rows[index - 1][1][column : column + 1]):
                    index -= 1
                return index, column, folder
    for index, (_, cells) in enumerate(rows):
        for column, cell in enumerate(cells):
            if _has_picture_suffix(cell):
                return index, column, path.parent
    raise InputError(f"{path}: neither a picture nor a list of pictures, whose lines read path;label")


def _label_column(
    header: list[str], rows: list[tuple[int, list[str]]], column: int, path: Path
) -> int | None:
    headings = {cell.lower(): index for index, cell in enumerate(header) if index != column}
    for heading in _LABEL_HEADINGS:
        if heading in headings:
            return headings[heading]
    filled = [{index for index, cell in enumerate(cells) if cell} - {column} for _, cells in rows[:1000]]
    others = min(filter(None, filled), key=len, default=set())
    if len(others) > 1:
        raise InputError(f"{path}: has several columns beside the path; add a header that calls one 'label'")
    return min(others, default=None)


def _path_column(cells: list[str], folder: Path) -> int | None:
    return next((index for index, cell in enumerate(cells) if os.path.isfile(_locate(cell, folder))), None)  # noqa: PTH113


def _has_picture_suffix(cell: str) -> bool:
    return cell[cell.rfind(".") :].lower() in SUFFIXES


def _names_a_file(cell: str) -> bool:
    return _has_picture_suffix(cell) or re.fullmatch(r"\S+[./\\]\w+", cell) is not None


def _locate(cell: str, folder: Path) -> Path:
    """The file that a cell means, though it was typed on another system."""
    typed = os.path.expanduser(cell.replace("\\", "/"))  # noqa: PTH111
    if not typed.isascii():
        for spelling in (typed, unicodedata.normalize("NFC", typed), unicodedata.normalize("NFD", typed)):
            if os.path.exists(folder / spelling):  # noqa: PTH110
                return folder / spelling
    return folder / typed
