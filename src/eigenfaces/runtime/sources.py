"""Where a fit's samples come from, and how a pass over them is cut into tasks."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any

import numpy as np

from eigenfaces.runtime.mapped import MappedRows
from eigenfaces.runtime.workers import Workers

Part = Any  # some rows (n, d), perhaps still unread: it has a shape, and slicing it gives an array
Sums = list[Any]  # a task's results, which add to those of other tasks one by one


@dataclass(frozen=True)
class Schedule:
    """How a pass runs: as about `tasks` tasks on `workers`, each reading `read_bytes` at a time."""

    workers: Workers
    tasks: int
    read_bytes: int = 32 << 20
    carried_bytes: int = 1 << 62  # the most bytes of samples sent with a task that cannot read them


def summed(results: Iterable[Sums]) -> Sums:
    """Tasks' results added into the first, in order, so that the rounding is the same every time."""
    remaining = iter(results)
    total = next(remaining)
    for result in remaining:
        for position in range(len(total)):
            total[position] += result[position]
        del result  # before the next one arrives
    return total


class Source(ABC):
    """Samples (n, d) that can be read again and again. n may be a lower bound, where counting is slow."""

    shape: tuple[int, int]
    dtype: np.dtype
    is_slow = False  # whether each reading repeats slow work, such as decoding
    is_sequential = False  # whether only this process can read them, so that tasks must carry them
    matrix: np.ndarray | MappedRows | None = None  # the samples, if they can be read by columns

    @property
    def row_bytes(self) -> int:
        return self.shape[1] * self.dtype.itemsize

    @abstractmethod
    def first(self, count: int) -> np.ndarray:
        """The first rows: at least one, and at most `count`."""

    @abstractmethod
    def blocks(self, schedule: Schedule) -> Iterable[np.ndarray]:
        """All rows in order, brought to this process a block at a time."""

    def parts(self, schedule: Schedule) -> Iterable[Part]:
        """All rows in order, as one picklable part for each task."""
        return self.blocks(schedule)

    def total(self, task: Callable[[Part], Sums], schedule: Schedule) -> Sums:
        """The sum of the task's results over all parts."""
        return summed(schedule.workers.map(task, self.parts(schedule)))


class RowSource(Source):
    """Samples with random access: an array, a memory map or a reader."""

    def __init__(self, rows: Any) -> None:
        self.shape, self.dtype = (rows.shape[0], math.prod(rows.shape[1:])), np.dtype(rows.dtype)
        if isinstance(rows, np.ndarray):
            mapped = MappedRows.behind(rows)
            # Flattening any other array would copy all of it, so that is left to each read.
            if mapped or rows.ndim == 2 or rows[:1].flags.c_contiguous:
                rows = mapped or np.asarray(rows).reshape(self.shape)
        self.rows, self.is_slow = rows, not isinstance(rows, np.ndarray | MappedRows)
        self.matrix = rows if not self.is_slow and rows.shape == self.shape else None

    def first(self, count: int) -> np.ndarray:
        return self._shard(0, min(count, self.shape[0]))[:]

    def blocks(self, schedule: Schedule) -> Iterable[np.ndarray]:
        tasks = max(schedule.tasks, -(-self.shape[0] * self.row_bytes // schedule.read_bytes))
        return schedule.workers.map(itemgetter(slice(None)), self.parts(replace(schedule, tasks=tasks)))

    def parts(self, schedule: Schedule) -> Iterator[Part]:
        count = self.shape[0]
        step = -(-count // schedule.tasks)
        if isinstance(self.rows, np.ndarray):
            step = min(step, max(1, schedule.carried_bytes // self.row_bytes))
        return (self._shard(start, min(start + step, count)) for start in range(0, count, step))

    def _shard(self, start: int, stop: int) -> Part:
        if hasattr(self.rows, "shard"):
            return self.rows.shard(start, stop)
        if isinstance(self.rows, np.ndarray):
            return _Window(self.rows[start:stop], range(stop - start))
        return _Window(self.rows, range(start, stop))


@dataclass(frozen=True)
class _Window:
    """Some of a reader's samples as flat rows, still unread."""

    rows: Any
    span: range

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.span), math.prod(self.rows.shape[1:])

    def __getitem__(self, index: slice, /) -> np.ndarray:
        span = self.span[index]
        return self.rows[span.start : span.stop].reshape(len(span), -1)
