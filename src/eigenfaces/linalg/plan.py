"""Choosing a solver and sizing its work to a memory budget, before any of it is done."""

import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from eigenfaces.errors import LimitError
from eigenfaces.linalg.blocks import TILE, result_dtype
from eigenfaces.linalg.choice import Components
from eigenfaces.linalg.gram import PIECE_BYTES
from eigenfaces.linalg.iteration import TILE_VALUES, TOLERANCE, block_height
from eigenfaces.linalg.lanczos import Search
from eigenfaces.linalg.mapped import SPAN_BYTES
from eigenfaces.linalg.source import Pass, Source
from eigenfaces.linalg.symmetric import lanczos_search, packed_size, panel_height
from eigenfaces.runtime.budget import in_words, machine_memory
from eigenfaces.runtime.threads import Mapper, ThreadMapper, thread_count

# The largest side of a matrix that is solved exactly: 3.2 GB in float64.
MAX_EXACT = 20_000
_ALWAYS_EXACT = 3000
# Memory beyond what a fit needs buys speed only up to about here.
_AMPLE = 900_000_000
_READ_BYTES = (32 << 20, 4 << 20, 1 << 18)
# In multiply-adds: less than the first is not worth a thread, and the second takes a few seconds.
_SERIAL_WORK, _TASK_WORK = 1e8, 5e11
# Each task on a cluster sends a whole partial sum back, so a worker gets few of them.
_TASKS_A_WORKER = 4


@dataclass(frozen=True)
class Plan:
    """How one fit will run, and the most bytes that it should take, result included."""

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
    leanest = []
    for candidates in (job.iterative, job.exact) if job.iteration_pays else (job.exact, job.iterative):
        plans = []
        for plan in candidates():  # from the quickest to the leanest
            if plan.estimate <= job.ample:
                return plan
            plans.append(plan)
        if plans:
            leanest.append(min(plan.estimate for plan in plans))
            for plan in plans:  # a large job may take half as much again as it must
                if plan.estimate <= min(budget, 1.5 * leanest[-1]):
                    return plan
    work = f"fitting {count:,} images of {width:,} pixels" + (f" with {k:,} components" if k else "")
    if not leanest:
        raise LimitError(f"{work} is past the solvers' limits; ask for fewer than {width - 32:,} components")
    raise LimitError(
        f"{work} needs about {in_words(1.05 * min(leanest))}, but "
        f"{'this machine has' if memory is None else 'the memory budget is'} {in_words(budget)}; "
        "allow more memory, ask for fewer components or use smaller images"
    )


def is_modest(source: Source) -> bool:
    """Whether a fit would wake BLAS's threads but is too small to gain from them."""
    size, length = sorted(source.shape)
    return not source.sequential and 1e6 < size**2 * length / 2 < 2 * _SERIAL_WORK


def triangular_fits(source: Source, plan: Plan) -> bool:
    """Whether the budget also holds the slow solver for badly scaled data, run as one task."""
    size = min(source.shape)
    return plan.estimate + 8 * size * (8 * size + 4 * min(TILE, max(source.shape))) <= plan.budget


@dataclass(frozen=True)
class _Job:
    """The plans that one fit allows. A lane is a thread with a task and buffers of its own."""

    source: Source
    k: int | None  # None while only the spectrum can tell
    budget: int
    mapper: Mapper

    @property
    def ample(self) -> int:
        """The bytes worth using: for large images, what an unhurried iteration holds."""
        return min(self.budget, max(_AMPLE, 90 * (self.k or 100) * self.source.shape[1]))

    @property
    def iteration_pays(self) -> bool:
        """Whether iteration saves enough to forgo an exact answer. Costs are in float32 multiply-adds."""
        (count, width), k = self.source.shape, self.k
        size = min(count, width)
        if k is None or size <= _ALWAYS_EXACT:
            return size > 12_000
        vectors = 3.5 * k + 100
        iterating = vectors * (3 * count * width + 6 * vectors * width + 24 * vectors**2)
        exactly = size**2 * (0.6 * max(count, width) + min(22 * k, 20 * size))
        # Its many passes count for more where each one reads a disk or crosses a network.
        return exactly > iterating * (1.3 if self._at_hand else 2)

    @property
    def _at_hand(self) -> bool:
        return self.mapper is map and isinstance(self.source.matrix(), np.ndarray)

    def exact(self) -> Iterator[Plan]:
        source, k = self.source, self.k
        count, width = source.shape
        size = min(count, width)
        if size > MAX_EXACT:
            return
        tile = size * min(TILE, max(count, width))
        partial, search = 8 * packed_size(size), lanczos_search(size, k, source.dtype)
        if search and k is not None:
            solving = 8 * (size**2 + search.capacity * (size + 6 * search.capacity))
        else:
            solving = 8 * 5 * size**2  # the matrix, LAPACK's copy and workspace, and the eigenvectors
        result = ((k or 0) + 2) * width * np.dtype(result_dtype(source.dtype)).itemsize + 8 * width
        for how, lanes in self._passes(size**2 * max(count, width) / 2):
            reading = self._reading(max(tile * source.dtype.itemsize, how.read_bytes * (count <= width)))
            buffers = lanes * (self._working * (tile + panel_height(size) * size) + tile + reading)
            summing = partial * (lanes + 2 * (how.tasks > lanes or source.sequential))
            peak = max(summing, partial + 8 * size**2, solving)
            if count > width:
                estimate = peak + buffers + result + self._parcels(how, lanes)
                yield Plan("covariance", how, estimate, self.budget)
                continue
            pieces = (lanes + 2) * min(2 * result, max(2 * PIECE_BYTES, 8 * TILE * (k or size)))
            combining = 8 * size * 3 * (k or size) + result + pieces
            plan = Plan("gram", how, max(peak, combining) + buffers, self.budget)
            yield from self._gathering(plan, lanes) if source.matrix() is None else [plan]

    def iterative(self) -> Iterator[Plan]:
        source, (count, width) = self.source, self.source.shape
        k = min(100, width // 5) if self.k is None else self.k
        vector = 8 * width + 48 * min(width, 4 * k + 2000)  # with its share of the projected problem
        # Narrow blocks take less arithmetic in all, and wide ones fewer passes.
        widest = -(-k // 48) * 16 if self._at_hand else k // 2 + 5
        for block in dict.fromkeys([min(max(16, widest), 256), min(max(8, k // 4), 64), 8]):
            if k + 4 * block > width:
                continue
            for how, lanes in self._passes(2 * count * width * block):
                height = block_height(source, how)
                buffers = 2 * self._working * min(TILE_VALUES, height * width) + 16 * width
                buffers += self._reading(height * source.row_bytes)
                products = block * width * (self._working * (lanes + 3) + 16)
                fixed = lanes * buffers + self._parcels(how, lanes) + products + 12 * k * width
                # The basis is restarted when it is full, which costs passes, so it gets what is left.
                if self.k is None:  # the result grows with it
                    capacity = min((self.budget - fixed) // (3 * vector), 4000)
                else:
                    capacity = min((self.ample - fixed) // vector, 4 * k + 12 * block)
                capacity = min(width, max(k + 4 * block, capacity))
                # Room that only an unknown k may need is not touched until it does.
                estimate = fixed + vector * (k + 4 * block if self.k is None else capacity)
                search = Search(block, capacity, TOLERANCE, 0)
                if self._at_hand and count * width < 5000 * k**2:  # a pass is as cheap as a check
                    search = replace(search, first_check=3 * k, check_growth=1.12)
                plan = Plan("iteration", how, estimate, self.budget, search)
                if source.costly and self.mapper is map:
                    yield from self._gathering(plan, lanes)
                yield plan

    @property
    def _working(self) -> int:
        """Bytes a value in products. All but 8-bit data may turn out to need float64."""
        return 4 if self.source.dtype.itemsize == 1 else 8

    def _reading(self, read: int) -> int:
        """What one lane holds of the stored samples: one read, and the last until it is replaced."""
        if isinstance(self.source.matrix(), np.ndarray):
            return 0
        return min(2 * read + SPAN_BYTES, 2 * self.source.shape[0] * self.source.row_bytes)

    def _parcels(self, how: Pass, lanes: int) -> int:
        """The samples in flight, when tasks carry them."""
        return (lanes + 3) * how.parcel_bytes if self.source.sequential else 0

    def _passes(self, work: float) -> Iterator[tuple[Pass, int]]:
        """Ways to run a pass of so many multiply-adds, each with its number of lanes in a process."""
        sequential = self.source.sequential
        reads = [size for size in _READ_BYTES if 16 * size <= self.budget or size == _READ_BYTES[-1]]
        if self.mapper is not map:
            workers = getattr(self.mapper, "width", 1)
            tasks = workers * min(_TASKS_A_WORKER, int(work / (10 * _TASK_WORK * workers)) + 1)
            for read in reads:
                yield Pass(self.mapper, tasks, read, read if sequential else 8 * read), 1
            return
        threads = min(thread_count(), int(work / _SERIAL_WORK)) if work >= 2 * _SERIAL_WORK else 1
        for read in reads:
            # With one lane, BLAS's own threads share out each product instead.
            for lanes in dict.fromkeys([threads, 1]):
                tasks = lanes * (int(work / (_TASK_WORK * lanes)) + 1) if lanes > 1 else 1
                yield Pass(ThreadMapper(lanes), tasks, read, read if sequential else 1 << 62), lanes

    def _gathering(self, plan: Plan, lanes: int) -> Iterator[Plan]:
        """The plan, after copying the samples to where they are cheap to read in any order."""
        stored = self.source.shape[0] * self.source.row_bytes
        in_flight = (2 * lanes + 3) * min(stored, max(plan.how.read_bytes, self.source.row_bytes))
        estimate = max(plan.estimate, in_flight)
        yield replace(plan, gather="memory", estimate=estimate + stored)
        if shutil.disk_usage(tempfile.gettempdir()).free > 2 * stored:
            yield replace(plan, gather="disk", estimate=estimate)
