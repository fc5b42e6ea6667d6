"""Rows in a file, mapped a piece at a time.

Every page read through one lasting memory map stays resident and counts as the process's memory.
Each read here has a map of its own, which goes with the array that it returns.
"""

import math
import mmap
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from eigenfaces.errors import InputError

# The most of the file that a scattered read maps at once.
SPAN_BYTES = 4 << 20


@dataclass(frozen=True)
class MappedRows:
    """The chosen columns of a strided array (n, ...) in a file, as rows. Pickles as its path."""

    file: str | int  # a path, or the descriptor of an open file
    offset: int
    layout: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype
    kept: range

    @classmethod
    def behind(cls, array: np.ndarray) -> Self | None:
        """The rows of a memory map or of any view of one; None unless its file holds the same values."""
        root = array
        while isinstance(root.base, np.ndarray):
            root = root.base
        if not isinstance(root, np.memmap) or root.filename is None or root.mode == "c" or not array.size:
            return None
        root.flush()
        offset = root.offset + array.ctypes.data - root.ctypes.data
        columns = range(math.prod(array.shape[1:]))
        rows = cls(os.fspath(root.filename), offset, array.shape, array.strides, array.dtype, columns)
        try:
            # The file may have been removed or replaced since it was mapped.
            same = all(rows[i : i + 1].tobytes() == array[i].tobytes() for i in (0, len(array) - 1))
        except InputError:
            return None
        return rows if same else None

    @property
    def shape(self) -> tuple[int, int]:
        return self.layout[0], len(self.kept)

    def shard(self, start: int, stop: int) -> Self:
        """Rows `start` to `stop`, still unread."""
        layout = (min(stop, self.layout[0]) - start, *self.layout[1:])
        return replace(self, offset=self.offset + start * self.strides[0], layout=layout)

    def columns(self, start: int, stop: int) -> Self:
        """Columns `start` to `stop`, still unread."""
        return replace(self, kept=self.kept[start:stop])

    def __getitem__(self, index: slice, /) -> np.ndarray:
        rows = self.shard(*index.indices(self.layout[0])[:2])
        count, width = rows.shape
        step = max(SPAN_BYTES, count * width * self.dtype.itemsize) // max(1, abs(self.strides[0])) or 1
        if step >= count:
            return rows._view()
        result = np.empty(rows.shape, self.dtype)
        for start in range(0, count, step):
            result[start : start + step] = rows.shard(start, start + step)._view()
        return result

    def _view(self) -> np.ndarray:
        reaches = [(length - 1) * stride for length, stride in zip(self.layout, self.strides, strict=True)]
        first = self.offset + sum(min(0, reach) for reach in reaches)
        first -= first % mmap.ALLOCATIONGRANULARITY
        size = self.offset + sum(max(0, reach) for reach in reaches) + self.dtype.itemsize - first
        try:
            if isinstance(self.file, int):
                pages = mmap.mmap(self.file, size, access=mmap.ACCESS_READ, offset=first)
            else:
                with Path(self.file).open("rb") as file:
                    pages = mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ, offset=first)
        except (OSError, ValueError) as error:
            raise InputError(
                f"{self.file}: cannot be read whole ({getattr(error, 'strerror', None) or 'it has shrunk'}); "
                "it must stay at this path during the fit, on every worker too"
            ) from error
        view = np.ndarray(self.layout, self.dtype, pages, self.offset - first, self.strides)
        return view.reshape(len(view), -1)[:, self.kept.start : self.kept.stop]
