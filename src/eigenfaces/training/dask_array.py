"""A Dask array as a source. On a cluster its chunks stay on the workers, which also add up their results."""

import math
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenfaces.runtime.sources import Part, Schedule, Source, Sums, summed
from eigenfaces.training.batches import BatchSource

if TYPE_CHECKING:
    from distributed import Client

# A task's result can be as large as this, so smaller chunks are joined.
_TASK_BYTES = 128 << 20
_FAN_IN = 4


def local_source(array: Any) -> Source:
    """The array as batches, computed one chunk of rows after another."""
    return BatchSource(lambda: (chunk.compute() for chunk in array.blocks), len(array))


class DaskSource(Source):
    """An array (n, ...) whose chunks are computed, and summed over, by the client's workers."""

    def __init__(self, array: Any, client: "Client") -> None:
        self.array, self.client = array, client
        self.shape, self.dtype = (len(array), math.prod(array.shape[1:])), array.dtype

    def first(self, count: int) -> np.ndarray:
        return self._fetch(self.array[: min(count, self.shape[0])])

    def blocks(self, schedule: Schedule) -> Iterator[np.ndarray]:
        return map(self._fetch, self.array.blocks)

    def total(self, task: Callable[[Part], Sums], schedule: Schedule) -> Sums:
        from dask import delayed

        chunks = self.array.rechunk(dict.fromkeys(range(1, self.array.ndim), -1)).to_delayed().ravel()
        tasks = schedule.tasks * -(-self.array.nbytes // (_TASK_BYTES * schedule.tasks))
        # One node for all tasks, so that any arrays that the task holds travel once to each worker.
        shared = delayed(partial(_over_chunks, task), traverse=False)
        sums = [delayed(_call)(shared, *group) for group in np.array_split(chunks, min(tasks, len(chunks)))]
        while len(sums) > 1:
            sums = [delayed(_join)(*sums[at : at + _FAN_IN]) for at in range(0, len(sums), _FAN_IN)]
        return deepcopy(self.client.compute(sums[0]).result())

    def _fetch(self, rows: Any) -> np.ndarray:
        return self.client.compute(rows).result().reshape(len(rows), self.shape[1])


def _call(function: Callable[..., Sums], *chunks: np.ndarray) -> Sums:
    return function(*chunks)


def _over_chunks(task: Callable[[Part], Sums], *chunks: np.ndarray) -> Sums:
    rows = chunks[0] if len(chunks) == 1 else np.concatenate(chunks)
    return task(rows.reshape(len(rows), math.prod(rows.shape[1:])))


def _join(first: Sums, *rest: Sums) -> Sums:
    # Dask may run a task again after a failure, so its inputs must stay as they are.
    return summed([deepcopy(first), *rest])
