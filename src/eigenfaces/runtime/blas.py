"""Holding BLAS to one thread while our own threads fill the cores, and giving its threads back."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

_lock = threading.RLock()  # re-entrant, as the garbage collector may close a generator that has a hold
_holds = 0
_threads_before: dict[Any, int] = {}


def blas_threads() -> int | None:
    """How many threads BLAS has when we do not hold it. None if it cannot be asked, as on Apple silicon."""
    with _lock:
        counts = [_threads_before.get(library) or library.num_threads for library in _libraries()]
    return min(filter(None, counts), default=None)


@contextmanager
def serial_blas() -> Iterator[None]:
    """BLAS runs on one thread inside this block. Blocks on several threads may overlap."""
    own = {library: library.num_threads for library in _libraries() if _limit_is_per_thread(library)}
    hold()
    try:
        for library in own:
            library.set_num_threads(1)
        yield
    finally:
        for library, count in own.items():
            library.set_num_threads(count)
        release()


def hold() -> None:
    """Put a BLAS with one limit for the whole process on one thread, until each hold has had a `release`."""
    global _holds
    with _lock:
        _holds += 1
        if _holds == 1:
            for library in _libraries():
                if not _limit_is_per_thread(library) and (count := library.num_threads or 1) > 1:
                    _threads_before[library] = count
                    _set_threads(library, 1)


def release() -> None:
    """Undo one `hold`, from any thread."""
    global _holds
    with _lock:
        _holds -= 1
        while not _holds and _threads_before:
            library, count = _threads_before.popitem()
            if library.num_threads == 1:  # otherwise the host has set a limit of its own since
                _set_threads(library, count)


@cache
def _libraries() -> list[Any]:
    import numpy  # noqa: F401  (threadpoolctl sees only a BLAS that is loaded)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers


def _limit_is_per_thread(library: Any) -> bool:
    return library.internal_api == "mkl" or (
        library.internal_api == "openblas" and library.threading_layer == "openmp"
    )


def _set_threads(library: Any, count: int) -> None:
    library.set_num_threads(count)
    if library.internal_api == "openblas":
        # Otherwise threadpoolctl would ignore every other thread, and another may be the last to release.
        library.clear_controlling_thread()
