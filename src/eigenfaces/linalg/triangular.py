"""Badly scaled data: the SVD of A's triangular factor, built block by block.

Products square the spread of the singular values, and so lose those below 1e-7 of the largest.
A QR factorisation keeps them as an SVD of A would, at about ten times the cost.
"""

from collections.abc import Iterable
from functools import partial, reduce

import numpy as np

from eigenfaces.linalg.blocks import origin_near
from eigenfaces.linalg.covariance import row_tiles
from eigenfaces.linalg.gram import Strip, combine_images, strips, tiles
from eigenfaces.linalg.rows import Rows
from eigenfaces.linalg.solution import Solution
from eigenfaces.linalg.source import Pass, Source, Sums


def solve_triangular(source: Source, how: Pass) -> Solution:
    origin = origin_near(source.head(how), np.float64)
    count, width = source.shape
    if count <= width:
        factor, _ = reduce(
            _join, how.mapper(partial(_of_columns, how.read_bytes), strips(source, origin, how))
        )
        values, vectors, blur = _spectrum(factor - factor.mean(axis=1, keepdims=True), factor)
        directions = partial(combine_images, source, origin, values, vectors, how)
        return Solution(values, float(values.sum()), count, blur, directions)
    factor, count = source.total(partial(_of_rows, origin), how, _join)
    # The leading column of ones takes the mean with it, and leaves the factor of the centred samples.
    mean = origin + factor[0, 1:] / factor[0, 0]
    values, vectors, blur = _spectrum(factor[1:, 1:], factor[:, 1:])
    return Solution(values, float(values.sum()), count, blur, lambda k: (mean, vectors[:k]))


def _spectrum(centred: np.ndarray, uncentred: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    _, singular, vectors = np.linalg.svd(centred, full_matrices=False)
    return singular**2, vectors, float(1e-13 * np.linalg.norm(uncentred)) ** 2


def _factor(blocks: Iterable[np.ndarray], size: int) -> np.ndarray:
    """R of the QR factorisation of blocks (any, size), stacked."""
    factor = np.empty((0, size))
    for block in blocks:
        factor = np.asarray(np.linalg.qr(np.concatenate([factor, block]), mode="r"))
    return factor


def _join(total: Sums, more: Sums) -> Sums:
    return [_factor([np.concatenate([total[0], more[0]])], total[0].shape[1]), total[1] + more[1]]


def _of_columns(read_bytes: int, strip: Strip) -> Sums:
    return [_factor((tile.T for tile in tiles(strip, read_bytes)), strip[0].shape[0]), len(strip[1])]


def _of_rows(origin: np.ndarray, part: Rows) -> Sums:
    blocks = (np.column_stack([np.ones(len(tile)), tile]) for tile in row_tiles(part, origin))
    return [_factor(blocks, len(origin) + 1), part.shape[0]]
