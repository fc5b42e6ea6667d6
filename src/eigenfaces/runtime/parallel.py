"""Work on many pictures at once, with the results in order."""

import math
import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_THREADS = 8
# Quicker work than this is mostly Python, and threads would only fight over the interpreter's lock.
_WORTH_A_THREAD = 0.00015
_TIMED_ITEMS = 8
# Quick items go to a thread in batches that take about this long, to spread the cost of handing them over.
_BATCH_SECONDS, _MAX_BATCH = 0.002, 12


def ordered_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, on threads once the work proves slow enough to gain from them.

    Reads only a few batches ahead. The function's error is raised in its item's turn.
    """
    remaining, threads = iter(items), usable_cores()
    recent: deque[float] = deque(maxlen=_TIMED_ITEMS)
    for item in remaining:
        start = time.perf_counter()  # on Windows, `thread_time` ticks only every 16 ms
        result = function(item)
        recent.append(time.perf_counter() - start)
        yield result
        # Going by the quickest of several ignores a first call's imports.
        if threads > 1 and len(recent) > 1 and min(recent) * len(recent) > _WORTH_A_THREAD * _TIMED_ITEMS:
            size = min(math.ceil(_BATCH_SECONDS / min(recent)), _MAX_BATCH)
            yield from _on_threads(function, _batches(remaining, size), threads)
            return


def _batches(items: Iterator[Item], size: int) -> Iterator[list[Item]]:
    while batch := list(islice(items, size)):
        yield batch


def _on_threads(
    function: Callable[[Item], Result], batches: Iterator[list[Item]], threads: int
) -> Iterator[Result]:
    first = list(islice(batches, 2))
    if len(first) < 2:
        yield from map(function, chain(*first))
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    def work(batch: list[Item], results: list[Result]) -> None:
        for item in batch:
            results.append(function(item))

    def start(batch: list[Item]) -> tuple[Future[None], list[Result]]:
        results: list[Result] = []
        return pool.submit(work, batch, results), results

    pool = ThreadPoolExecutor(threads)
    try:
        pending = deque(map(start, chain(first, islice(batches, 3 * threads - 2))))
        while pending:
            future, results = pending.popleft()
            error = future.exception()
            yield from results
            if error:
                raise error
            pending.extend(map(start, islice(batches, 1)))
    finally:
        pool.shutdown(cancel_futures=True)


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MAX_THREADS)
