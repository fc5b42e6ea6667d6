"""Fewer images than pixels: the eigenpairs (λ, v) of the n × n matrix AᵀA give u = Av / √λ."""

from collections.abc import Iterator
from functools import partial, reduce

import numpy as np

from eigenfaces.linalg.blocks import TILE, column_tiles, origin_near, result_dtype
from eigenfaces.linalg.choice import Choice, Components
from eigenfaces.linalg.mapped import MappedRows
from eigenfaces.linalg.solution import Solution, product_blur
from eigenfaces.linalg.source import Matrix, Pass, Source, Sums, add
from eigenfaces.linalg.symmetric import leading_eigenpairs, sum_products, unpacked

# Some columns of the samples, and the origin's share of them.
Strip = tuple[Matrix, np.ndarray]

PIECE_BYTES = 4 << 20
# A product with few rows is quickest on tiles of about this many values, which stay in the nearer caches.
_THIN_TILE = 1 << 17


def solve_gram(source: Source, components: Components, precision: type[np.floating], how: Pass) -> Solution:
    count = source.shape[0]
    origin = origin_near(source.head(how), precision)
    (packed,) = reduce(add, how.mapper(partial(_products, how.read_bytes), strips(source, origin, how)))
    gram = unpacked(packed, count)
    del packed
    blur = product_blur(gram.diagonal(), precision == np.float64 or source.dtype.itemsize == 1)
    # Taking the mean image from every image takes the row and column means from their products.
    means = gram.mean(axis=1)
    means -= means.mean() / 2
    gram -= means
    gram -= means[:, None]
    total = float(gram.trace())
    values, vectors = leading_eigenpairs(gram, Choice(components, total, source.shape), source.dtype)
    directions = partial(combine_images, source, origin, values, vectors, how)
    return Solution(values, total, count, blur, directions, vectors)


def combine_images(
    source: Source, origin: np.ndarray, values: np.ndarray, vectors: np.ndarray, how: Pass, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """The mean (d,) and the first k eigenfaces (k, d), each a weighted sum of the images."""
    count, width = source.shape
    weights = np.ones((k + 1, count))
    weights[:k] = vectors[:k] / np.sqrt(values[:k, None])
    weights[:k] -= weights[:k].mean(axis=1, keepdims=True)
    largest = values[0] if k else 0
    if source.dtype.itemsize == 1:
        # The weights sum to zero, and 8-bit pixels are near enough to zero to need no origin.
        origin, largest = np.broadcast_to(np.float32(0), width), max(largest, 255**2 * width)
    # A faint eigenface is a small difference of large images, which float32 would blur.
    if k and values[k - 1] < 1e-5 * largest:
        origin = origin.astype(np.float64)
    dtype = result_dtype(source.dtype)
    sums = np.empty((k + 1, width), dtype)
    task = partial(_weighted_sums, weights.astype(origin.dtype), dtype, how.read_bytes)
    start, widest = 0, max(1, PIECE_BYTES // (sums.itemsize * (k + 1) * TILE)) * TILE
    for piece in how.mapper(task, strips(source, origin, how, widest)):
        sums[:, start : start + piece.shape[1]] = piece
        start += piece.shape[1]
    return sums[k], sums[:k]


def strips(source: Source, origin: np.ndarray, how: Pass, widest: int | None = None) -> Iterator[Strip]:
    """All columns, as one strip for each task."""
    matrix, (count, width) = source.matrix(), source.shape
    assert matrix is not None
    step = min(-(-width // how.tasks), widest or width)
    if isinstance(matrix, np.ndarray):
        step = min(step, max(1, how.parcel_bytes // (count * matrix.itemsize)))
    return ((_columns(matrix, at, at + step), origin[at : at + step]) for at in range(0, width, step))


def tiles(strip: Strip, read_bytes: int, width: int = TILE) -> Iterator[np.ndarray]:
    """The strip less its origin, `width` columns at a time."""
    matrix, origin = strip
    step = len(origin)
    if isinstance(matrix, MappedRows):
        step = max(1, read_bytes // (matrix.shape[0] * matrix.dtype.itemsize * width)) * width
    for start in range(0, len(origin), step):
        for _, tile in column_tiles(
            _columns(matrix, start, start + step)[:], origin[start : start + step], width
        ):
            yield tile


def _columns(matrix: Matrix, start: int, stop: int) -> Matrix:
    return matrix.columns(start, stop) if isinstance(matrix, MappedRows) else matrix[:, start:stop]


@np.errstate(over="ignore", invalid="ignore")
def _products(read_bytes: int, strip: Strip) -> Sums:
    return [sum_products(tiles(strip, read_bytes), strip[0].shape[0])]


def _weighted_sums(
    weights: np.ndarray, dtype: type[np.floating], read_bytes: int, strip: Strip
) -> np.ndarray:
    """weights (k + 1, n) @ strip. The last row, all ones, is turned into the mean."""
    origin = strip[1]
    sums, start = np.empty((len(weights), len(origin)), origin.dtype), 0
    for tile in tiles(strip, read_bytes, max(_THIN_TILE // weights.shape[1], TILE // 2)):
        np.matmul(weights, tile, out=sums[:, start : start + tile.shape[1]])
        start += tile.shape[1]
    sums[-1] = sums[-1].astype(np.float64) / weights.shape[1] + origin
    return sums.astype(dtype, copy=False)
