"""A stack of samples that need not be in memory."""

from typing import Protocol

import numpy as np


class Rows(Protocol):
    """An array, a memory map, or a reader that fetches samples along its first axis on demand."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    @property
    def dtype(self) -> np.dtype: ...

    def __getitem__(self, index: slice | np.ndarray, /) -> np.ndarray: ...
