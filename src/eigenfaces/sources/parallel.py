"""Work on many pictures at once, with the results in order."""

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
_WORTH_A_THREAD = 0.0004
_TIMED_ITEMS = 8


def ordered_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, on threads once the work proves slow enough to gain from them.

    Reads only a few items ahead. An error is raised in its item's turn, after the results before it.
    """
    remaining, threads = iter(items), thread_count()
    recent: deque[float] = deque(maxlen=_TIMED_ITEMS)
    for item in remaining:
        start = time.thread_time()
        result = function(item)
        recent.append(time.thread_time() - start)
        yield result
        if threads > 1 and sum(recent) - max(recent) > _WORTH_A_THREAD * _TIMED_ITEMS:
            # The slowest is left out because a first call pays for imports.
            ahead = list(islice(remaining, 2))
            rest = chain(ahead, remaining)
            yield from _on_threads(function, rest, threads) if len(ahead) > 1 else map(function, rest)
            return


def _on_threads(function: Callable[[Item], Result], items: Iterator[Item], threads: int) -> Iterator[Result]:
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    try:
        pending = deque(pool.submit(function, item) for item in islice(items, 4 * threads))
        while pending:
            yield pending.popleft().result()
            pending.extend(pool.submit(function, item) for item in islice(items, 1))
    finally:
        pool.shutdown(cancel_futures=True)


def thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MAX_THREADS)
