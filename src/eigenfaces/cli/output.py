"""What commands print: results to stdout, everything else to stderr. Users' text stays text."""

import json
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TextIO

import click

from eigenfaces.wording import UNPRINTABLE


def printable(text: object) -> str:
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def say(text: object) -> None:
    """One line of results."""
    _write(printable(text), sys.stdout)


def note(text: object) -> None:
    """One line that is not a result."""
    _write(printable(text), sys.stderr)


def print_json(line: object) -> None:
    _write(json.dumps(line, allow_nan=False), sys.stdout)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns, numbers to the right. Rich's tables would cost a third of a whole `identify`."""
    rows = list(rows)
    is_number = [any(isinstance(row[at], int | float) for row in rows) for at in range(len(header))]
    table = [[_cell(value) for value in row] for row in (header, *rows)]
    widths = [max(map(_width, column)) for column in zip(*table, strict=True)]
    for row in table:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = [
            gap + cell if right else cell + gap for cell, gap, right in zip(row, gaps, is_number, strict=True)
        ]
        _write("  ".join(cells).rstrip(), sys.stdout)


def box_text(box: Sequence[int] | None) -> str | None:
    return "{},{} {}x{}".format(*box) if box else None


def _write(line: str, stream: TextIO) -> None:
    # Left to find the stream itself, click would write past the progress bar's stand-in and into the bar.
    click.echo(line, stream)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.3f}"
    return "-" if value is None else printable(value)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
