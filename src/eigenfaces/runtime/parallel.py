"""Running work on threads, with the results in order."""

import math
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

from eigenfaces.memory_limits import affordable_threads
from eigenfaces.runtime import blas

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_THREADS = 8
# Quicker work than this is mostly Python, and threads would only fight over the interpreter's lock.
_WORTH_A_THREAD = 0.0004
_TIMED_ITEMS = 8
# Quick items go to a thread in batches that take about this long, to spread the cost of handing them over.
_BATCH_SECONDS, _MAX_BATCH = 0.002, 12

_this_thread = threading.local()


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], *, threads: int | None = None
) -> Iterator[Result]:
    """Like `map`, on threads. The function's error is raised in its item's turn.

    By default the first items are timed, and threads start only if the work is slow enough to gain.
    With `threads`, that many start at once, and at most one more item than that is in flight.
    BLAS runs on one thread while items are in flight. A call from inside `function` starts no threads.
    """
    if (threads or usable_cores()) == 1 or _in_pool():
        yield from map(function, items)
    elif threads:
        yield from _on_threads(function, _batches(iter(items), 1), threads, threads + 1)
    else:
        remaining, threads = iter(items), usable_cores()
        recent: deque[float] = deque(maxlen=_TIMED_ITEMS)
        for item in remaining:
            start = time.perf_counter()  # on Windows, `thread_time` ticks only every 16 ms
            # As on the threads, since the number of BLAS threads changes its rounding.
            with blas.serial_blas():
                result = function(item)
            recent.append(time.perf_counter() - start)
            yield result
            # Going by the quickest of several ignores a first call's imports.
            if len(recent) > 1 and min(recent) * len(recent) > _WORTH_A_THREAD * _TIMED_ITEMS:
                size = min(math.ceil(_BATCH_SECONDS / min(recent)), _MAX_BATCH)
                yield from _on_threads(function, _batches(remaining, size), threads, 3 * threads)
                return


def usable_cores() -> int:
    """How many threads work on pictures."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return affordable_threads(min(cores or 1, _MAX_THREADS))


def thread_count() -> int:
    """How many threads a fit takes: as many as BLAS may, so OMP_NUM_THREADS and threadpoolctl govern it."""
    return 1 if _in_pool() else affordable_threads(blas.blas_threads() or usable_cores())


def _in_pool() -> bool:
    return getattr(_this_thread, "in_pool", False)


def _batches(items: Iterator[Item], size: int) -> Iterator[list[Item]]:
    while batch := list(islice(items, size)):
        yield batch


def _on_threads(
    function: Callable[[Item], Result], batches: Iterator[list[Item]], threads: int, in_flight: int
) -> Iterator[Result]:
    first = list(islice(batches, threads + 1))
    if len(first) < 2:
        yield from map(function, chain(*first))
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    def work(batch: list[Item], results: list[Result]) -> None:
        _this_thread.in_pool = True
        try:
            with blas.serial_blas():
                for item in batch:
                    results.append(function(item))
        finally:
            _this_thread.in_pool = False

    def start(batch: list[Item]) -> tuple[Future[None], list[Result]]:
        results: list[Result] = []
        # The hold lasts as long as the task, so a caller that stops reading results has its BLAS back.
        blas.hold()
        try:
            future = pool.submit(work, batch, results)
        except BaseException:
            blas.release()
            raise
        future.add_done_callback(lambda _: blas.release())
        return future, results

    pool = ThreadPoolExecutor(threads)
    try:
        # If one round does it all, this thread takes a share and spares the start of another.
        own = first.pop(0) if len(first) <= threads else []
        pending = deque(map(start, chain(first, islice(batches, in_flight - len(first)))))
        first.clear()
        for item in own:
            done: list[Result] = []
            work([item], done)
            yield done.pop()
        while pending:
            future, results = pending.popleft()
            error = future.exception()
            yield from results
            if error:
                raise error
            results.clear()
            pending.extend(map(start, islice(batches, 1)))
    finally:
        pool.shutdown(cancel_futures=True)
