"""More images than pixels: the eigenpairs of the d × d matrix AAᵀ, summed in one pass."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from eigenfaces.linalg.blocks import TILE, origin_near, row_blocks, scratch_for, shifted
from eigenfaces.linalg.choice import Choice, Components
from eigenfaces.linalg.rows import Rows
from eigenfaces.linalg.solution import Solution, product_blur
from eigenfaces.linalg.source import Pass, Source, Sums
from eigenfaces.linalg.symmetric import leading_eigenpairs, sum_products, unpacked


def solve_covariance(
    source: Source, components: Components, precision: type[np.floating], how: Pass
) -> Solution:
    width = source.shape[1]
    origin = origin_near(source.head(how), precision)
    packed, sums, count = source.total(partial(_moments, origin), how)
    scatter = unpacked(packed, width)
    del packed
    blur = product_blur(scatter.diagonal(), precision == np.float64 or source.dtype.itemsize == 1)
    offset = sums / count
    for start in range(0, width, 32):  # by strips, to need no second d × d array
        scatter[start : start + 32] -= np.outer(sums[start : start + 32], offset)
    total = float(scatter.trace())
    values, vectors = leading_eigenpairs(scatter, Choice(components, total, (count, width)), source.dtype)
    return Solution(values, total, count, blur, lambda k: (origin + offset, vectors[:k]))


def row_tiles(part: Rows, origin: np.ndarray) -> Iterator[np.ndarray]:
    """The part less the origin, `TILE` rows at a time. The next tile overwrites the last."""
    scratch = scratch_for(min(TILE, part.shape[0]), len(origin), origin.dtype)
    return (shifted(block, origin, scratch) for block in row_blocks(part, TILE))


@np.errstate(over="ignore", invalid="ignore")
def _moments(origin: np.ndarray, part: Rows) -> Sums:
    """The part's products, sums and count."""
    sums = np.zeros(len(origin))

    def counted() -> Iterator[np.ndarray]:
        for tile in row_tiles(part, origin):
            sums[:] += np.ones(len(tile), tile.dtype) @ tile
            yield tile.T

    return [sum_products(counted(), len(origin)), sums, part.shape[0]]
