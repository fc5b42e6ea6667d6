"""Where a solver's samples come from, and how a pass over them is cut into tasks."""

import math
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eigenfaces.errors import StoreError
from eigenfaces.linalg.mapped import MappedRows
from eigenfaces.linalg.rows import Rows
from eigenfaces.runtime.threads import Mapper

Sums = list[Any]
Task = Callable[[Rows], Sums]
Matrix = np.ndarray | MappedRows

_HEAD_ROWS = 32


def add(total: Sums, more: Sums) -> Sums:
    """Add one task's results to the total, in place where they are arrays."""
    for position, term in enumerate(more):
        total[position] += term
    return total


@dataclass(frozen=True)
class Pass:
    """One reading of all samples: `mapper` runs about `tasks` tasks, each reading `read_bytes` at a time."""

    mapper: Mapper
    tasks: int
    read_bytes: int
    parcel_bytes: int  # the most data that one task may carry with it


class Source(ABC):
    """Samples (n, d) that can be read again and again. n may be a lower bound, where counting is dear."""

    shape: tuple[int, int]
    dtype: np.dtype
    # Whether each reading repeats slow work, such as decoding.
    costly = False
    # Whether the samples pass through this process in order, so that tasks must carry their data.
    sequential = False

    @property
    def row_bytes(self) -> int:
        return self.shape[1] * self.dtype.itemsize

    @abstractmethod
    def blocks(self, how: Pass) -> Iterable[np.ndarray]:
        """All rows in order, brought to this process a block at a time."""

    @abstractmethod
    def first(self, count: int) -> np.ndarray:
        """The first rows: at least one, and at most `count`."""

    def parts(self, how: Pass) -> Iterable[Rows]:
        """All rows in order, as one picklable piece for each task."""
        return self.blocks(how)

    def head(self, how: Pass) -> np.ndarray:
        return self.first(min(_HEAD_ROWS, max(1, how.read_bytes // self.row_bytes)))

    def total(self, task: Task, how: Pass, combine: Callable[[Sums, Sums], Sums] = add) -> Sums:
        """The task's results over all parts, combined in order so that rounding repeats."""
        results = iter(how.mapper(task, self.parts(how)))
        total = next(results)
        for result in results:
            total = combine(total, result)
            del result
        return total

    def matrix(self) -> Matrix | None:
        """The samples, if they can be read by columns."""
        return None


class RowSource(Source):
    """Samples with random access: an array, a memory map or a reader."""

    def __init__(self, rows: Rows | MappedRows) -> None:
        self.shape, self.dtype = (rows.shape[0], math.prod(rows.shape[1:])), np.dtype(rows.dtype)
        self.rows: Any = rows
        if isinstance(rows, np.ndarray):
            mapped = MappedRows.behind(rows)
            # Flattening any other array would copy all of it, so that is left to each read.
            if mapped or rows.ndim == 2 or rows[:1].flags.c_contiguous:
                self.rows = mapped or np.asarray(rows).reshape(self.shape)
        self.costly = not isinstance(self.rows, np.ndarray | MappedRows)

    def blocks(self, how: Pass) -> Iterable[np.ndarray]:
        tasks = max(how.tasks, -(-self.shape[0] * self.row_bytes // how.read_bytes))
        return how.mapper(_read, self.parts(replace(how, tasks=tasks)))

    def parts(self, how: Pass) -> Iterator[Rows]:
        count = self.shape[0]
        step = -(-count // how.tasks)
        if isinstance(self.rows, np.ndarray):
            step = min(step, max(1, how.parcel_bytes // self.row_bytes))
        return (self._shard(start, min(start + step, count)) for start in range(0, count, step))

    def first(self, count: int) -> np.ndarray:
        return self._shard(0, min(count, self.shape[0]))[:]

    def matrix(self) -> Matrix | None:
        return self.rows if not self.costly and self.rows.shape == self.shape else None

    def _shard(self, start: int, stop: int) -> Rows:
        if hasattr(self.rows, "shard"):
            return self.rows.shard(start, stop)
        if isinstance(self.rows, np.ndarray):
            return _Window(self.rows[start:stop], range(stop - start))
        return _Window(self.rows, range(start, stop))


@dataclass(frozen=True)
class _Window:
    """Some of a reader's samples as flat rows, still unread."""

    rows: Rows
    span: range

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.span), math.prod(self.rows.shape[1:])

    @property
    def dtype(self) -> np.dtype:
        return self.rows.dtype

    def __getitem__(self, index: Any, /) -> np.ndarray:
        span = self.span[index]
        return self.rows[span.start : span.stop].reshape(len(span), -1)


@contextmanager
def gathered(source: Source, how: Pass, in_memory: bool) -> Iterator[RowSource]:
    """The samples read once: into an array, or into a nameless temporary file that goes with the process."""
    count, width = source.shape
    if in_memory:
        rows, start = np.empty(source.shape, source.dtype), 0
        for block in source.blocks(how):
            rows[start : start + len(block)] = block
            start += len(block)
        yield RowSource(rows)
        return
    with tempfile.TemporaryFile(buffering=0) as file:
        for block in source.blocks(how):
            try:
                block.tofile(file)
            except OSError as error:
                raise StoreError(
                    f"{tempfile.gettempdir()}: no room for {count * source.row_bytes / 1e6:,.0f} MB of "
                    "images; set TMPDIR to a larger disk, or allow the fit more memory"
                ) from error
        strides = (source.row_bytes, source.dtype.itemsize)
        yield RowSource(MappedRows(file.fileno(), 0, source.shape, strides, source.dtype, range(width)))


def _read(part: Rows) -> np.ndarray:
    return part[:]
