"""A stack of samples that need not be in memory."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol

import numpy as np

# Like the built-in `map`, results in order; a cluster supplies one that runs elsewhere.
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


class Rows(Protocol):
    """An array, a memory map, or a reader that fetches samples along its first axis on demand."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    @property
    def dtype(self) -> np.dtype: ...

    def __getitem__(self, index: slice | np.ndarray, /) -> np.ndarray: ...
