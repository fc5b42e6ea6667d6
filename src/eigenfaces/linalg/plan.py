"""Choosing a solver and sizing its work to a memory budget, before any of it is done."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from eigenfaces.errors import LimitError
from eigenfaces.linalg.blocks import TILE, result_dtype
from eigenfaces.linalg.budget import in_words, machine_memory
from eigenfaces.linalg.choice import Components
from eigenfaces.linalg.gram import PIECE_BYTES
from eigenfaces.linalg.iteration import TILE_WIDTH, TOLERANCE
from eigenfaces.linalg.lanczos import Search
from eigenfaces.linalg.mapped import SPAN_BYTES
from eigenfaces.linalg.rows import Mapper
from eigenfaces.linalg.source import Pass, Source
from eigenfaces.linalg.symmetric import lanczos_search, packed_size, panel_height
from eigenfaces.linalg.threads import ThreadMapper, thread_count

# The largest side of a matrix that is solved exactly: 3.2 GB in float64.
MAX_EXACT = 20_000
# Memory beyond what a fit needs buys speed only up to about here.
_AMPLE = 900_000_000
# In multiply-adds: less than this is not worth a thread; a task of the larger size takes some seconds.
_SERIAL_WORK, _TASK_WORK = 1e8, 5e11
# Each task on a cluster sends a whole partial sum back, so a worker gets few of them.
_TASKS_A_WORKER = 4


@dataclass(frozen=True)
class Plan:
    """How one fit will run, and the most memory that it should take, result included."""

    solver: Literal["gram", "covariance", "iteration"]
    how: Pass
    estimate: int
    budget: int
    search: Search | None = None
    gather: Literal["memory", "disk"] | None = None  # where the samples are copied first, if anywhere


def plan_fit(source: Source, components: Components, memory: int | None, mapper: Mapper) -> Plan:
    """The quickest plan within `memory` bytes, or within the machine's memory for None."""
    budget = machine_memory() if memory is None else memory
    count, width = source.shape
    size = min(count, width)
    k = min(components, size) if isinstance(components, int) else size if components == 1 else None
    job = _Job(source, k, budget, mapper)
    # Iteration takes about 30k multiply-adds a pixel, and the exact solvers size / 2 for a better answer.
    exact_first = size <= (12_000 if k is None else max(4096, 60 * k))
    least = []
    for candidates in (job.exact, job.iterative) if exact_first else (job.iterative, job.exact):
        plans = []
        for plan in candidates():  # from the quickest to the leanest
            if plan.estimate <= min(budget, _AMPLE):
                return plan
            plans.append(plan)
        if plans:
            least.append(plans[-1].estimate)
            # A large job may take half as much again as its leanest plan.
            for plan in plans:
                if plan.estimate <= min(budget, 1.5 * least[-1]):
                    return plan
    job_words = f"fitting {count:,} images of {width:,} pixels" + (f" with {k:,} components" if k else "")
    if not least:
        raise LimitError(
            f"{job_words} is past the solvers' limits; ask for at most {width // 5:,} components"
        )
    raise LimitError(
        f"{job_words} needs about {in_words(min(least))}, but "
        f"{'this machine has' if memory is None else 'the memory budget is'} {in_words(budget)}; "
        "allow more memory, ask for fewer components or use smaller images"
    )


def triangular_fits(source: Source, plan: Plan) -> bool:
    """Whether the budget also holds the slow solver for badly scaled data, run as one task."""
    size = min(source.shape)
    return plan.estimate + 8 * size * (8 * size + 4 * min(TILE, max(source.shape))) <= plan.budget


@dataclass(frozen=True)
class _Job:
    source: Source
    k: int | None  # None while only the spectrum can tell
    budget: int
    mapper: Mapper

    def exact(self) -> Iterator[Plan]:
        source, k = self.source, self.k
        count, width = source.shape
        size, by_columns = min(count, width), count <= width
        if size > MAX_EXACT:
            return
        tile = size * min(TILE, max(count, width))
        partial, search = 8 * packed_size(size), lanczos_search(size, k)
        if search and k is not None:
            solving = 8 * (size**2 + search.capacity * (size + 6 * search.capacity))
        else:
            solving = 8 * 5 * size**2  # the matrix, LAPACK's copy and workspace, and the eigenvectors
        result = ((k or 0) + 2) * width * np.dtype(result_dtype(source.dtype)).itemsize + 8 * width
        for how, lanes in self._passes(size**2 * max(count, width) / 2):
            reading = self._reading(max(tile * source.dtype.itemsize, how.read_bytes * by_columns))
            buffers = lanes * (self._working * (tile + panel_height(size) * size) + tile + reading)
            summing = partial * (lanes + 2 * (how.tasks > lanes or self.source.sequential))
            peak = max(summing, partial + 8 * size**2, solving)
            if not by_columns:
                yield Plan(
                    "covariance", how, peak + buffers + result + self._parcels(how, lanes), self.budget
                )
                continue
            pieces = (lanes + 2) * min(2 * result, max(2 * PIECE_BYTES, 8 * TILE * (k or size)))
            estimate = max(peak, 8 * size * (3 * (k or size)) + result + pieces) + buffers
            plan = Plan("gram", how, estimate, self.budget)
            yield from self._gathering(plan, lanes) if source.matrix() is None else [plan]

    def iterative(self) -> Iterator[Plan]:
        source, (count, width) = self.source, self.source.shape
        k = min(100, width // 5) if self.k is None else self.k
        for block in dict.fromkeys([min(max(16, k // 2 + 5), 256), min(max(8, k // 4), 64), 8]):
            for how, lanes in self._passes(2 * count * width * block):
                height = min(TILE, max(1, how.read_bytes // source.row_bytes))
                buffers = 2 * self._working * height * TILE_WIDTH + 16 * width
                buffers += self._reading(height * source.row_bytes)
                products = block * width * (self._working * (lanes + 3) + 16)
                fixed = lanes * buffers + self._parcels(how, lanes) + products + 12 * k * width
                # The basis is restarted when it is full, which costs passes, so it gets what is left.
                least, vector = k + 4 * block, 8 * width + 48 * min(width, 4 * k + 2000)
                if self.k is None:  # the result grows with it
                    capacity = min((self.budget - fixed) // (3 * vector), 4000)
                else:
                    capacity = min((min(self.budget, _AMPLE) - fixed) // vector, 4 * k + 12 * block)
                capacity = min(width, max(least, capacity))
                if capacity >= least:
                    search = Search(block, capacity, TOLERANCE, 0, k)
                    plan = Plan("iteration", how, fixed + capacity * vector, self.budget, search)
                    yield from (
                        self._gathering(plan, lanes) if source.costly and self.mapper is map else [plan]
                    )

    @property
    def _working(self) -> int:
        """Bytes a value in products. All but 8-bit data may turn out to need float64."""
        return 4 if self.source.dtype.itemsize == 1 else 8

    def _reading(self, read: int) -> int:
        """What one task holds of the stored samples: one read, and the last until it is replaced."""
        if isinstance(self.source.matrix(), np.ndarray):
            return 0
        return min(2 * read + SPAN_BYTES, 2 * self.source.shape[0] * self.source.row_bytes)

    def _parcels(self, how: Pass, lanes: int) -> int:
        """The samples in flight, when tasks carry them."""
        return (lanes + 3) * how.parcel_bytes if self.source.sequential else 0

    def _passes(self, work: float) -> Iterator[tuple[Pass, int]]:
        """Ways to run a pass of so many multiply-adds, and how many tasks each runs at once in a process."""
        read_bytes = min(max(self.budget // 32, 1 << 18), 32 << 20)
        if self.mapper is not map:
            workers = getattr(self.mapper, "width", 1)
            tasks = workers * min(_TASKS_A_WORKER, int(work / (10 * _TASK_WORK * workers)) + 1)
            yield Pass(self.mapper, tasks, read_bytes, read_bytes * (1 if self.source.sequential else 8)), 1
            return
        threads = min(thread_count(), int(work / _SERIAL_WORK)) if work >= 2 * _SERIAL_WORK else 1
        # With one lane, BLAS's own threads share out each product instead.
        for lanes in dict.fromkeys([threads, 1]):
            tasks = lanes * (int(work / (_TASK_WORK * lanes)) + 1) if lanes > 1 else 1
            yield (
                Pass(
                    ThreadMapper(lanes), tasks, read_bytes, read_bytes if self.source.sequential else 1 << 62
                ),
                lanes,
            )

    def _gathering(self, plan: Plan, lanes: int) -> Iterator[Plan]:
        stored = self.source.shape[0] * self.source.row_bytes
        estimate = plan.estimate + (2 * lanes + 3) * min(
            stored, max(plan.how.read_bytes, self.source.row_bytes)
        )
        yield replace(plan, gather="memory", estimate=estimate + stored)
        yield replace(plan, gather="disk", estimate=estimate)
