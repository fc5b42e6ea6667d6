"""The small symmetric matrix of the exact solvers: building it from blocks, and its leading eigenpairs."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from functools import partial

import numpy as np

from eigenfaces.linalg.blocks import even_step, result_dtype
from eigenfaces.linalg.choice import Choice
from eigenfaces.linalg.lanczos import Search, lanczos
from eigenfaces.runtime.threads import ThreadMapper, serial_blas, thread_count

_PANEL_ROWS = 1280
# Up to this size, waking BLAS's threads costs more than they save.
_SERIAL_SIZE = 1000


def panel_height(size: int) -> int:
    """The lower triangle is kept as panels of this many rows, each reaching to the diagonal."""
    return even_step(size, _PANEL_ROWS)


def packed_size(size: int) -> int:
    return sum((stop - start) * stop for start, stop in _bounds(size))


def sum_products(blocks: Iterable[np.ndarray], size: int) -> np.ndarray:
    """ΣBBᵀ over blocks B (size, any), packed. Each product is in B's precision, and the sum in float64."""
    packed, scratch = np.zeros(packed_size(size)), None
    panels = list(_panels(packed, size))
    for block in blocks:
        if scratch is None:
            scratch = np.empty(panel_height(size) * size, block.dtype)
        for start, stop, panel in panels:
            rows, product = block[start:stop], scratch[: panel.size].reshape(panel.shape)
            np.matmul(rows, block[:start].T, out=product[:, :start])
            # NumPy calls syrk for a matrix times its own transpose, which halves the work.
            np.matmul(rows, rows.T, out=product[:, start:])
            panel += product
    return packed


def unpacked(packed: np.ndarray, size: int) -> np.ndarray:
    """The whole matrix (size, size)."""
    if size <= _PANEL_ROWS:
        return packed.reshape(size, size)
    matrix = np.empty((size, size))
    for start, stop, panel in _panels(packed, size):
        matrix[start:stop, :stop] = panel
        for row in range(0, start, 64):  # a transpose by strips stays in the cache
            strip = slice(row, min(row + 64, start))
            matrix[strip, start:stop] = panel[:, strip].T
    return matrix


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
        lanes = min(thread_count(), 1 + size // _SERIAL_SIZE) if light else 1
        with serial_blas() if light else nullcontext():
            if found := lanczos(partial(_times, matrix, lanes), size, choice.needed, search):
                return found
    with serial_blas() if 100 <= size <= _SERIAL_SIZE else nullcontext():
        values, vectors = np.linalg.eigh(matrix)
    return values[::-1], vectors.T[::-1]


def _times(matrix: np.ndarray, lanes: int, rows: np.ndarray) -> np.ndarray:
    if lanes == 1:
        return rows @ matrix
    return np.hstack(list(ThreadMapper(lanes)(lambda part: rows @ part.T, np.array_split(matrix, lanes))))


def _bounds(size: int) -> list[tuple[int, int]]:
    height = panel_height(size)
    return [(start, min(start + height, size)) for start in range(0, size, height)]


def _panels(packed: np.ndarray, size: int) -> Iterator[tuple[int, int, np.ndarray]]:
    offset = 0
    for start, stop in _bounds(size):
        length = (stop - start) * stop
        yield start, stop, packed[offset : offset + length].reshape(-1, stop)
        offset += length
