"""The leading eigenpairs of a symmetric matrix: by Lanczos if few are wanted, or else by LAPACK."""

from contextlib import nullcontext
from functools import partial

import numpy as np

from eigenfaces.linalg.choice import Choice
from eigenfaces.linalg.lanczos import Search, lanczos
from eigenfaces.linalg.tiles import result_dtype
from eigenfaces.runtime.blas import serial_blas
from eigenfaces.runtime.parallel import thread_count
from eigenfaces.runtime.workers import Threads

# Up to this size, waking BLAS's threads costs more than they save.
_SERIAL_SIZE = 1000


def lanczos_search(size: int, k: int | None, stored: np.dtype) -> Search | None:
    """How to find k eigenpairs (None: unknown as yet) without the rest, where that is the cheaper way."""
    # Eigenvectors come out about this close, and eigenvalues within its square.
    tolerance = 1e-6 if result_dtype(stored) == np.float32 else 1e-9
    if k is None:
        return Search(24, size // 2, tolerance, 1e-15, 96, 1.4) if size >= _SERIAL_SIZE else None
    if size < 200 or 5 * k > size:
        return None
    # Narrow blocks need the fewest vectors; wide ones read a matrix that is out of the cache less often.
    block = max(4, k // 10) if size <= _SERIAL_SIZE else min(max(12, k // 5), 64)
    usual = 2 * k + 13 * block // 2 + 14  # the vectors that faces' spectra were found to need
    return Search(block, min(size - block, 2 * usual), tolerance, 1e-15, usual, 1.15)


def leading_eigenpairs(matrix: np.ndarray, choice: Choice, stored: np.dtype) -> tuple[np.ndarray, np.ndarray]:
    """Falling eigenvalues and their eigenvectors as rows: at least as many as the choice needs."""
    size = len(matrix)
    search = lanczos_search(size, choice.components if isinstance(choice.components, int) else None, stored)
    if search:
        light = search.is_light(size)
        threads = min(thread_count(), 1 + size // _SERIAL_SIZE) if light else 1
        with serial_blas() if light else nullcontext():
            if found := lanczos(partial(_times, matrix, threads), size, choice.needed, search):
                return found
    with serial_blas() if 100 <= size <= _SERIAL_SIZE else nullcontext():
        values, vectors = np.linalg.eigh(matrix)
    return values[::-1], vectors.T[::-1]


def _times(matrix: np.ndarray, threads: int, rows: np.ndarray) -> np.ndarray:
    if threads == 1:
        return rows @ matrix
    return np.hstack(list(Threads(threads).map(lambda part: rows @ part.T, np.array_split(matrix, threads))))
