"""Counts, scores and names as people read them."""

import re
from collections.abc import Sequence
from math import floor, log10

# Controls could drive a terminal, direction marks reorder a line, and lone surrogates cannot be encoded.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int = 20) -> str:
    """The names with commas, and a count of those past `most`."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def readable(value: float, digits: int = 3) -> str:
    """So many significant digits, or every whole one, and never an exponent."""
    decimals = max(0, digits - 1 - floor(log10(abs(value)))) if value else 0
    # Anything smaller is float32's rounding, as in the distance of a picture from itself.
    decimals = min(decimals, digits + 1)
    return f"{value:z.{decimals}f}".replace("-", "−")


def told_apart(first: float, second: float) -> tuple[str, str]:
    """Both numbers, with as many digits as show which is larger."""
    pairs = [(readable(first, digits), readable(second, digits)) for digits in range(3, 9)]
    differing = (pair for pair in pairs if len({float(text.replace("−", "-")) for text in pair}) == 2)
    return next(differing, pairs[0])


def spreadsheet_text(text: str) -> str:
    """An apostrophe goes wherever a formula would start. In some languages a semicolon starts a new cell."""
    return re.sub(r"(^|;)(?=[\s\"]*[-+=@])", r"\1'", text)
