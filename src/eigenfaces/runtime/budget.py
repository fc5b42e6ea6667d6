"""Amounts of memory: what the user allows, and what the machine has."""

import os
import re
from contextlib import suppress
from numbers import Real

from eigenfaces.errors import InputError
from eigenfaces.memory_limits import free_memory

_AMOUNT = re.compile(r"(\d+(?:\.\d+)?) *(?:([kmgt])(i?))?b?", re.IGNORECASE)


def parse_memory(amount: int | float | str | None) -> int | None:
    """Bytes, from a number of them or from text such as "500 MB" or "2GiB"."""
    if amount is None:
        return None
    if isinstance(amount, str) and (match := _AMOUNT.fullmatch(amount.strip())):
        power = " kmgt".index((match[2] or " ").lower())
        return int(float(match[1]) * (1024 if match[3] else 1000) ** power)
    if isinstance(amount, Real) and 0 <= float(amount) < float("inf"):
        return int(amount)
    raise InputError(f'{amount!r} is no amount of memory; give bytes, or text such as "500MB" or "2GB"')


def in_words(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e10 else f"{size / 1e6:,.{0 if size >= 1e7 else 1}f} MB"


def machine_memory() -> int:
    """The machine's memory, or what a limit on this process leaves. 16 GiB if the system does not say."""
    size = 16 << 30
    with suppress(AttributeError, OSError, ValueError):
        size = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return int(min(size, free_memory()))
