"""Taking even samples of long runs, and cutting a run by person."""

from typing import TypeVar

import numpy as np

Run = TypeVar("Run", np.ndarray, list, range)


def thinned(items: Run, most: int) -> Run:
    """Every nth of the items, with n just large enough to leave at most `most`. A view, for an array."""
    return items[:: -(-len(items) // most)]


def spaced(count: int, most: int) -> list[int]:
    """All the indices below `count`, or exactly `most` of them, evenly apart."""
    most = min(count, most)
    return [step * count // most for step in range(most)]


def by_label(values: np.ndarray, labels: np.ndarray) -> list[np.ndarray]:
    """Views of values (n, ...), one for each run of equal labels (n,)."""
    return np.split(values, np.flatnonzero(np.diff(labels)) + 1)
