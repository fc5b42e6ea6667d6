"""Samples that arrive in batches, from something that can be iterated again and again."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.runtime.mapped import MappedRows
from eigenfaces.runtime.sources import Schedule, Source
from eigenfaces.training.plan import MAX_EXACT

_HEAD_ROWS, _HEAD_BYTES = 32, 1 << 18
_NOT_AFRESH = (
    "the batches differ between two readings; they must start afresh each time that they are iterated"
)


class BatchSource(Source):
    """Batches (b, h, w) or (b, d) of any lengths. `start` begins a new reading of them."""

    is_sequential = True

    def __init__(self, start: Callable[[], Iterable[Any]], count: int | None = None) -> None:
        self._start, self._count = start, count
        self._reading: Iterator[Any] | None = None
        self.image_shape: tuple[int, ...] = ()
        batches = self._batches()
        first = next(batches, None)
        if first is None:
            raise InputError("there is nothing to fit: the batches hold no images")
        seen, width = first.shape
        self._head = np.array(first[0 : max(1, min(_HEAD_ROWS, _HEAD_BYTES // width))])
        # Past this count no choice of solver depends on it, so the rest need not be read to learn it.
        while count is None and seen <= min(width, MAX_EXACT) and (batch := next(batches, None)) is not None:
            seen += batch.shape[0]
        self.shape = count or seen, width

    def first(self, count: int) -> np.ndarray:
        return self._head[:count]

    def blocks(self, schedule: Schedule) -> Iterator[np.ndarray]:
        """Copies of even size, since a task has a fixed cost and a reader may reuse its buffer."""
        height = max(1, min(schedule.carried_bytes // self.row_bytes, self._count or schedule.carried_bytes))
        block, filled = np.empty((height, self.shape[1]), self.dtype), 0
        for batch in self._batches():
            start = 0
            while start < batch.shape[0]:
                taken = min(height - filled, batch.shape[0] - start)
                block[filled : filled + taken] = batch[start : start + taken]
                start, filled = start + taken, filled + taken
                if filled == height:
                    yield block
                    block, filled = np.empty_like(block), 0
        if filled:
            yield block[:filled]

    def _batches(self) -> Iterator[np.ndarray | MappedRows]:
        """One pass over the batches, as flat rows. Their shape, type and count must match earlier passes."""
        seen, reading = 0, iter(self._start())
        reused, self._reading = reading is self._reading, reading
        for number, batch in enumerate(map(np.asanyarray, reading)):
            if batch.ndim not in (2, 3) or 0 in batch.shape[1:]:
                raise InputError(
                    f"batch {number} has shape {batch.shape}; give (n, height, width) or (n, pixels)"
                )
            if not self.image_shape:
                self.image_shape, self.dtype = batch.shape[1:], batch.dtype
            if (batch.shape[1:], batch.dtype) != (self.image_shape, self.dtype):
                raise InputError(
                    f"batch {number} has {batch.dtype} images of shape {batch.shape[1:]}, "
                    f"but the first has {self.dtype} images of shape {self.image_shape}"
                )
            # An iterator that is handed out again must have been rewound, or batches would be lost.
            if reused and not seen and len(batch) and batch[0].tobytes() != self._head[0].tobytes():
                raise InputError(_NOT_AFRESH)
            seen += len(batch)
            if seen > (self._count or seen):
                break
            if len(batch):
                yield MappedRows.behind(batch) or batch.reshape(len(batch), math.prod(self.image_shape))
        if hasattr(self, "shape") and (seen < self.shape[0] or seen != (self._count or seen)):
            raise InputError(_NOT_AFRESH)
        self._count = seen
