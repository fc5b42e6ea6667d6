"""Many images of many pixels: Lanczos iteration on AAᵀ, which is never formed. Each step is one pass."""

from contextlib import nullcontext
from dataclasses import replace
from functools import partial

import numpy as np

from eigenfaces.errors import LimitError
from eigenfaces.linalg.blocks import TILE, column_tiles, row_blocks
from eigenfaces.linalg.choice import Choice, Components
from eigenfaces.linalg.lanczos import Search, lanczos
from eigenfaces.linalg.rows import Rows
from eigenfaces.linalg.solution import Solution, check_range
from eigenfaces.linalg.source import Pass, Source, Sums
from eigenfaces.runtime.threads import ThreadMapper, serial_blas

TOLERANCE = 1e-3
TILE_VALUES = 1 << 20


def solve_iteration(
    search: Search, source: Source, components: Components, precision: type[np.floating], how: Pass
) -> Solution:
    width = source.shape[1]
    scatter = _Scatter(source, source.head(how).mean(axis=0, dtype=np.float64).astype(precision), how)
    noise = 1e-14 if precision == np.float64 else 3e-8

    def needed(values: np.ndarray) -> int:
        return Choice(components, scatter.total, (scatter.count, width)).needed(values)

    # Passes on one lane rely on BLAS's threads.
    with serial_blas() if how.mapper != ThreadMapper(1) and search.is_light(width) else nullcontext():
        found = lanczos(scatter.multiply, width, needed, replace(search, noise=noise))
    if found is None:
        raise LimitError(
            f"the search needs room for more than the {search.room:,} components that fit in memory; "
            "ask for a smaller count, or allow more memory"
        )
    values, vectors = found
    mean = scatter.origin + scatter.sums / scatter.count
    # Little of float32's noise, a share of the uncentred operator's norm, lies along any one eigenvector.
    norm = values.max(initial=0) + scatter.squares - scatter.total
    blur = 1e-14 * scatter.squares if precision == np.float64 else max(1e-9 * norm, 1e-30)
    return Solution(values, scatter.total, scatter.count, blur, lambda k: (mean, vectors[:k]))


def block_height(source: Source, how: Pass) -> int:
    """Rows to read at once. Short rows make a block that is a single tile."""
    in_one_tile = TILE_VALUES // source.shape[1]
    return max(1, min(in_one_tile if 200 <= in_one_tile < TILE else TILE, how.read_bytes // source.row_bytes))


class _Scatter:
    """AAᵀ as an operator. The first product also finds the count, the mean and the total."""

    def __init__(self, source: Source, origin: np.ndarray, how: Pass) -> None:
        self.source, self.origin, self.how = source, origin, how
        self.count, self.sums, self.squares = 0, np.zeros(0), 0.0

    @property
    def total(self) -> float:
        return self.squares - float(self.sums @ self.sums) / self.count

    def multiply(self, vectors: np.ndarray) -> np.ndarray:
        height = block_height(self.source, self.how)
        task = partial(
            _multiply, vectors.T.astype(self.origin.dtype, order="C"), self.origin, height, not self.count
        )
        product, *moments = self.source.total(task, self.how)
        if moments:
            self.count, self.sums, self.squares = moments
        check_range(self.squares + float(product.max()) - float(product.min()))
        for row, weight in zip(product, vectors @ self.sums / self.count, strict=True):
            row -= weight * self.sums
        return product


@np.errstate(over="ignore", invalid="ignore")
def _multiply(vectors: np.ndarray, origin: np.ndarray, height: int, first: bool, part: Rows) -> Sums:
    """(Z @ vectors (d, b))ᵀ Z, with Z the part less the origin; at first also its count, sums and squares."""
    product, sums, squares = np.zeros(vectors.shape[::-1], vectors.dtype), np.zeros(len(origin)), 0.0
    for block in row_blocks(part, height):
        weights = np.zeros((len(block), len(product)), vectors.dtype)
        tiles = partial(column_tiles, block, origin, TILE_VALUES // height)
        for columns, tile in tiles():
            weights += tile @ vectors[columns]
            if first:
                sums[columns] += np.ones(len(tile), tile.dtype) @ tile
                squares += float(np.vecdot(tile, tile).sum(dtype=np.float64))
        # Converting each tile again, in the cache, is cheaper than holding the block in floating point.
        again = [(columns, tile)] if tile.shape == block.shape else tiles()
        for columns, tile in again:
            product[:, columns] += weights.T @ tile
    return [product, part.shape[0], sums, squares] if first else [product]
