"""Sharing work among threads, each with BLAS to itself.

BLAS spreads only its own products over the cores, and small ones badly. A thread for each part of
the data also spreads the reading, converting and adding between the products.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice
from typing import Any

# Like the built-in `map`, results in order; a cluster supplies one that runs elsewhere.
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]

_lock = threading.Lock()
_holders = 0
_limiter: Any = None
_allowed = 1


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _current_threads() -> int:
    return min((library.num_threads or 1 for library in _blas().lib_controllers), default=1)


def thread_count() -> int:
    """As many threads as BLAS may use, so that OMP_NUM_THREADS and threadpoolctl govern these too."""
    with _lock:
        return _allowed if _holders else _current_threads()


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread. The setting is the whole process's, so the last to leave restores it."""
    global _allowed, _holders, _limiter
    with _lock:
        if not _holders:
            _allowed, _limiter = _current_threads(), _blas().limit(limits=1)
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limiter.restore_original_limits()


@dataclass(frozen=True)
class ThreadMapper:
    """A lazy, ordered `map` on `width` threads, with one more task than that in flight."""

    width: int

    def __call__(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        if self.width == 1:
            yield from map(function, items)
            return
        from concurrent.futures import Future, ThreadPoolExecutor

        pending: deque[Future] = deque()
        with serial_blas():
            pool = ThreadPoolExecutor(self.width)
            try:
                remaining = iter(items)
                ahead = deque(islice(remaining, self.width + 1))
                if 0 < len(ahead) <= self.width:  # a single round, in which this thread need not idle
                    pending.extend(pool.submit(function, item) for item in islice(ahead, 1, None))
                    yield function(ahead[0])
                    ahead.clear()
                for item in chain((ahead.popleft() for _ in range(len(ahead))), remaining):
                    pending.append(pool.submit(function, item))
                    if len(pending) > self.width:
                        yield pending.popleft().result()
                while pending:
                    yield pending.popleft().result()
            finally:
                pool.shutdown(cancel_futures=True)
