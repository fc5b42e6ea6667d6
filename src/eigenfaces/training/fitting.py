"""Fitting or updating an eigenspace from any source, within `memory` bytes, on threads or on a cluster."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from eigenfaces.errors import StoreError
from eigenfaces.linalg.choice import Components
from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.linalg.merge import update_eigenspace
from eigenfaces.linalg.solve import check_fittable, solve
from eigenfaces.runtime.budget import in_words, machine_memory
from eigenfaces.runtime.mapped import MappedRows
from eigenfaces.runtime.sources import RowSource, Schedule, Source
from eigenfaces.runtime.workers import THREADS, Workers
from eigenfaces.training.plan import plan_fit

# Up to this many new samples are merged as they are; more are first reduced to a space of their own.
_MERGED_ROWS = 2000


def fit_source(
    source: Source, components: Components, memory: int | None = None, workers: Workers = THREADS
) -> Eigenspace:
    check_fittable(source)
    plan = plan_fit(source, components, memory, workers)
    if plan.copy_to is None:
        return solve(source, components, plan.method)[0]
    with (_in_memory if plan.copy_to == "memory" else _on_disk)(source, plan.method.schedule) as copy:
        if workers.is_remote:  # the copy is on this machine, so the arithmetic stays here too
            plan = plan_fit(copy, components, memory, THREADS)
        return solve(copy, components, plan.method)[0]


def update_from_source(
    space: Eigenspace,
    source: Source,
    components: Components,
    memory: int | None = None,
    workers: Workers = THREADS,
) -> Eigenspace:
    """The space of the old samples and the source's together."""
    check_fittable(source)
    count, width = source.shape
    are_few = count <= _MERGED_ROWS and 64 * count * width <= (memory or machine_memory() // 8)
    more: np.ndarray | Eigenspace
    if are_few and isinstance(source, RowSource) and not workers.is_remote:
        more = source.first(count)
    else:
        # Directions that are minor among the new samples may count in the sum, so more are kept.
        generous = 2 * components + 16 if isinstance(components, int) else components and (1 + components) / 2
        more = fit_source(source, generous, memory, workers)

    def fit(rows: np.ndarray, wanted: Components) -> Eigenspace:
        return fit_source(RowSource(rows), wanted, memory and max(0, memory - rows.nbytes))

    return update_eigenspace(space, more, components, fit)


@contextmanager
def _in_memory(source: Source, schedule: Schedule) -> Iterator[RowSource]:
    rows, start = np.empty(source.shape, source.dtype), 0
    for block in source.blocks(schedule):
        rows[start : start + len(block)] = block
        start += len(block)
    yield RowSource(rows)


@contextmanager
def _on_disk(source: Source, schedule: Schedule) -> Iterator[RowSource]:
    """A copy in a nameless temporary file, which goes with the process."""
    with tempfile.TemporaryFile(buffering=0) as file:
        for block in source.blocks(schedule):
            try:
                block.tofile(file)
            except OSError as error:
                raise StoreError(
                    f"{tempfile.gettempdir()}: no room for {in_words(source.shape[0] * source.row_bytes)} of "
                    "images; set TMPDIR to a larger disk, or allow the fit more memory"
                ) from error
        strides, columns = (source.row_bytes, source.dtype.itemsize), range(source.shape[1])
        yield RowSource(MappedRows(file.fileno(), 0, source.shape, strides, source.dtype, columns))
