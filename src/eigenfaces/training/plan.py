"""Choosing a solver and sizing its work to a memory budget, before any of it is done."""

import math
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from eigenfaces.errors import LimitError
from eigenfaces.linalg import costs
from eigenfaces.linalg.choice import Components
from eigenfaces.linalg.products import ITERATION_TILE_VALUES, PIECE_BYTES, iteration_rows
from eigenfaces.linalg.solve import Method
from eigenfaces.linalg.symmetric import lanczos_search
from eigenfaces.linalg.tiles import TILE, panel_shapes, result_dtype
from eigenfaces.runtime.budget import in_words, machine_memory
from eigenfaces.runtime.mapped import SPAN_BYTES
from eigenfaces.runtime.sources import Schedule, Source
from eigenfaces.runtime.workers import Threads, Workers

# The largest side of a matrix that is solved exactly: 3.2 GB in float64.
MAX_EXACT = 20_000
# Memory beyond what a fit needs buys speed only up to about here.
_AMPLE_BYTES = 900_000_000
_READ_BYTES = (32 << 20, 4 << 20, 1 << 18)
# Each task on a cluster sends a whole partial sum back, so a worker gets few of them.
_TASKS_A_WORKER = 4


@dataclass(frozen=True)
class Plan:
    method: Method
    peak_bytes: int  # an estimate, the result included
    copy_to: Literal["memory", "disk"] | None = None  # where the samples are copied first, if anywhere


def plan_fit(source: Source, components: Components, memory: int | None, workers: Workers) -> Plan:
    """The quickest plan within `memory` bytes, or within the machine's memory for None."""
    budget = machine_memory() if memory is None else memory
    (count, width), k = source.shape, costs.known_count(source.shape, components)
    job = _Job(source, k, budget, workers)
    iterate_first, least = costs.iteration_pays(source.shape, k, job.in_memory), math.inf
    for candidates in (job.iterative, job.exact) if iterate_first else (job.exact, job.iterative):
        plans = list(candidates())  # from the quickest to the leanest
        leanest = min((plan.peak_bytes for plan in plans), default=math.inf)
        # A job that does not fit into the ample amount may take 1.5 times the least that it needs.
        for allowed in (job.ample, min(budget, 1.5 * leanest)):
            for plan in plans:
                if plan.peak_bytes <= allowed:
                    return plan
        least = min(least, leanest)
    work = f"fitting {count:,} images of {width:,} pixels" + (f" with {k:,} components" if k else "")
    if least == math.inf:
        raise LimitError(f"{work} is past the solvers' limits; ask for fewer than {width - 32:,} components")
    raise LimitError(
        f"{work} needs about {in_words(1.05 * least)}, but "
        f"{'this process can have' if memory is None else 'the memory budget is'} {in_words(budget)}; "
        "allow more memory, ask for fewer components or use smaller images"
    )


@dataclass(frozen=True)
class _Job:
    """The plans that one fit allows. Amounts are in bytes, and each thread has buffers of its own."""

    source: Source
    k: int | None
    budget: int
    workers: Workers

    @property
    def ample(self) -> int:
        """The memory worth using: for large images, what iteration holds if it never restarts."""
        return min(self.budget, max(_AMPLE_BYTES, 90 * (self.k or 100) * self.source.shape[1]))

    @property
    def in_memory(self) -> bool:
        return not self.workers.is_remote and isinstance(self.source.matrix, np.ndarray)

    def exact(self) -> Iterator[Plan]:
        source, k, (count, width) = self.source, self.k, self.source.shape
        if (size := min(count, width)) > MAX_EXACT:
            return
        tile, panels = size * min(TILE, max(count, width)), panel_shapes(size)
        triangle = 8 * sum(map(math.prod, panels))
        if k is not None and (search := lanczos_search(size, k, source.dtype)):
            solving = 8 * (size**2 + search.capacity * (size + 6 * search.capacity))
        else:
            solving = 8 * 5 * size**2  # the matrix, LAPACK's copy and workspace, and the eigenvectors
        result = ((k or 0) + 2) * width * np.dtype(result_dtype(source.dtype)).itemsize + 8 * width
        for schedule, threads in self._schedules(costs.exact_work(source.shape)):
            read = self._held(max(tile * source.dtype.itemsize, schedule.read_bytes * (count <= width)))
            buffers = threads * (self._value_bytes * (tile + panels[0][0] * size) + tile + read)
            summing = triangle * (threads + 2 * (schedule.tasks > threads or source.is_sequential))
            peak = max(summing, triangle + 8 * size**2, solving)
            if count > width:
                peak += buffers + result + self._carried(schedule, threads)
            else:
                pieces = (threads + 2) * min(2 * result, max(2 * PIECE_BYTES, 8 * TILE * (k or size)))
                peak = max(peak, 8 * size * 3 * (k or size) + result + pieces) + buffers
            room_for_qr = peak + 64 * size**2 + 32 * tile <= self.budget
            plan = Plan(Method(schedule, None, room_for_qr, self.budget), peak)
            yield from (
                self._after_copying(plan, threads) if count <= width and source.matrix is None else [plan]
            )

    def iterative(self) -> Iterator[Plan]:
        source, (count, width) = self.source, self.source.shape
        k = costs.likely_count(source.shape, self.k)
        vector = 8 * width + 48 * min(width, 4 * k + 2000)  # with its share of the projected problem
        for search in costs.iteration_searches(source.shape, self.k, self.in_memory):
            for schedule, threads in self._schedules(2 * count * width * search.block):
                rows = iteration_rows(source, schedule)
                buffers = 2 * self._value_bytes * min(ITERATION_TILE_VALUES, rows * width) + 16 * width
                buffers += self._held(rows * source.row_bytes)
                products = search.block * width * (self._value_bytes * (threads + 3) + 16)
                fixed = threads * buffers + self._carried(schedule, threads) + products + 12 * k * width
                # A full basis is restarted, which costs passes, so it gets all that is left. If k is unknown,
                # the result grows with the basis, and room that may not be needed is not touched.
                room = (
                    (self.budget - fixed) // (3 * vector)
                    if self.k is None
                    else (self.ample - fixed) // vector
                )
                fewest = k + 4 * search.block
                capacity = max(fewest, min(room, search.capacity))
                method = Method(schedule, replace(search, capacity=capacity), memory=self.budget)
                plan = Plan(method, fixed + vector * (fewest if self.k is None else capacity))
                if source.is_slow and not self.workers.is_remote:
                    yield from self._after_copying(plan, threads)
                yield plan

    @property
    def _value_bytes(self) -> int:
        """The size of a value in products. All but 8-bit samples may turn out to need float64."""
        return 4 if self.source.dtype.itemsize == 1 else 8

    def _held(self, read: int) -> int:
        """What one thread holds of the stored samples: one read, and the last until it is replaced."""
        if isinstance(self.source.matrix, np.ndarray):
            return 0
        return min(2 * read + SPAN_BYTES, 2 * self.source.shape[0] * self.source.row_bytes)

    def _carried(self, schedule: Schedule, threads: int) -> int:
        """The samples in flight, when tasks carry them."""
        return (threads + 3) * schedule.carried_bytes if self.source.is_sequential else 0

    def _schedules(self, work: float) -> Iterator[tuple[Schedule, int]]:
        """Ways to run a pass of so many multiply-adds, each with the threads that share the budget."""
        is_remote = self.workers.is_remote
        if is_remote:
            count = self.workers.count
            tasks = count * min(_TASKS_A_WORKER, int(work / (10 * costs.TASK_WORK * count)) + 1)
            schedules = [Schedule(self.workers, tasks)]
        else:
            schedules = list(dict.fromkeys([costs.on_threads(work), Schedule(Threads(1), 1)]))
        for read in [size for size in _READ_BYTES if 16 * size <= self.budget] or _READ_BYTES[-1:]:
            for each in schedules:
                carried = read if self.source.is_sequential else 8 * read if is_remote else each.carried_bytes
                yield (
                    Schedule(each.workers, each.tasks, read, carried),
                    1 if is_remote else each.workers.count,
                )

    def _after_copying(self, plan: Plan, threads: int) -> Iterator[Plan]:
        """The plan, after copying the samples to where they are cheap to read in any order."""
        stored = self.source.shape[0] * self.source.row_bytes
        read = min(stored, max(plan.method.schedule.read_bytes, self.source.row_bytes))
        peak = max(plan.peak_bytes, (2 * threads + 3) * read)
        yield Plan(plan.method, peak + stored, "memory")
        if shutil.disk_usage(tempfile.gettempdir()).free > 2 * stored:
            yield Plan(plan.method, peak, "disk")
