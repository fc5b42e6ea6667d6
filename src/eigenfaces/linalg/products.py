"""Products with A, the d × n matrix of the samples less their mean, each in one pass. A is never formed.

A product is taken about an origin near the first samples, and centred afterwards. That needs no pass for
the mean, and cancels few digits however far the samples lie from zero.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.linalg.tiles import TILE, Strip, result_dtype, row_tiles, sum_products, symmetric_from
from eigenfaces.runtime.sources import Part, Schedule, Source, Sums, summed

# One task computes at most this many bytes of the eigenfaces.
PIECE_BYTES = 4 << 20
ITERATION_TILE_VALUES = 1 << 20
# A product with few rows is quickest on tiles of about this many values, which stay in the nearer caches.
_THIN_TILE_VALUES = 1 << 17
_HEAD_ROWS = 32


class OutOfRangeError(InputError):
    """The samples' squares overflow the precision that was tried."""


class Centred:
    """A, for products in `precision`. Taking a product also sets `count`, `mean`, `total` and `rounding`."""

    mean: np.ndarray  # (d,); `gram` does not set it, but `times` does
    total: float  # ‖A‖², which is the sum of all eigenvalues
    rounding: float  # how far rounding may have moved any eigenvalue
    count = 0

    def __init__(self, source: Source, schedule: Schedule, precision: type[np.floating]) -> None:
        self.source, self.schedule, self.precision = source, schedule, precision

    def gram(self) -> np.ndarray:
        """AᵀA, (n, n)."""
        strips = (strip for _, strip in self._strips(self._origin))
        task = partial(_gram_of, self.schedule.read_bytes)
        gram = symmetric_from(summed(self.schedule.workers.map(task, strips)))
        self._note_rounding(gram.diagonal())
        # Taking the mean image from every image takes the row and column means from their products.
        means = gram.mean(axis=1)
        means -= means.mean() / 2
        gram -= means
        gram -= means[:, None]
        self.count, self.total = len(gram), float(gram.trace())
        return gram

    def scatter(self) -> np.ndarray:
        """AAᵀ, (d, d)."""
        origin = self._origin
        self.count, sums, *panels = self.source.total(partial(_scatter_of, origin), self.schedule)
        scatter, offset = symmetric_from(panels), sums / self.count
        self._note_rounding(scatter.diagonal())
        for start in range(0, len(scatter), 32):  # a few rows at a time, to need no second d × d array
            scatter[start : start + 32] -= np.outer(sums[start : start + 32], offset)
        self.mean, self.total = origin + offset, float(scatter.trace())
        return scatter

    def times(self, vectors: np.ndarray) -> np.ndarray:
        """Av, (k, d), for rows v (k, n) that are eigenvectors of AᵀA divided by √λ."""
        (count, width), dtype = self.source.shape, result_dtype(self.source.dtype)
        # Weights that sum to zero take the mean away. A last row of ones finds it.
        weights = np.vstack([vectors - vectors.mean(axis=1, keepdims=True), np.ones(count)])
        eigenvalues = 1 / np.vecdot(vectors, vectors)
        largest = eigenvalues.max(initial=0)
        if self.source.dtype.itemsize == 1:  # near enough to zero to need no origin
            origin, largest = np.broadcast_to(np.float32(0), width), max(largest, 255**2 * width)
        else:
            origin = self._origin
        if eigenvalues.min(initial=np.inf) < 1e-5 * largest:
            # A faint eigenface is a small difference of large images, which float32 would lose.
            origin = origin.astype(np.float64)
        sums, workers = np.empty((len(weights), width), dtype), self.schedule.workers
        pieces = list(self._strips(origin, max(1, PIECE_BYTES // (sums[:, 0].nbytes * TILE)) * TILE))
        task = partial(_weighted_sums, weights.astype(origin.dtype), dtype, self.schedule.read_bytes)
        # Threads write straight into the result, and NumPy skips the copy of an array onto itself.
        jobs = ((strip, None if workers.is_remote else sums[:, place]) for place, strip in pieces)
        for (place, _), piece in zip(pieces, workers.map(task, jobs), strict=True):
            sums[:, place] = piece
        self.mean = sums[-1]
        return sums[:-1]

    def scatter_times(self, vectors: np.ndarray) -> np.ndarray:
        """AAᵀu, (b, d), for rows u (b, d)."""
        is_first = not self.count
        height = iteration_rows(self.source, self.schedule)
        columns = vectors.T.astype(self.precision, order="C")
        task = partial(_scatter_times, columns, self._head_mean, height, is_first)
        product, *moments = self.source.total(task, self.schedule)
        if is_first:  # the sum of the samples, and of their squares, are about the origin
            self.count, self._sums, self._squares = moments
            self.mean = self._head_mean + self._sums / self.count
            self.total = self._squares - float(self._sums @ self._sums) / self.count
        _check_range(self._squares + float(product.max()) - float(product.min()))
        for row, weight in zip(product, vectors @ self._sums / self.count, strict=True):
            row -= weight * self._sums
        return product

    def note_iteration_rounding(self, largest: float) -> None:
        """Set `rounding` after an iteration that found this largest eigenvalue."""
        # float32's noise grows with the uncentred operator's norm, but little lies along any one eigenvector.
        in_float32 = max(1e-9 * (largest + self._squares - self.total), 1e-30)
        self.rounding = 1e-14 * self._squares if self.precision == np.float64 else in_float32

    def triangular_factor(self) -> np.ndarray:
        """R with RᵀR = AᵀA if n ≤ d, or else AAᵀ, by QR factorisations in this process."""
        (count, width), origin = self.source.shape, self._origin
        if count <= width:
            assert self.source.matrix is not None
            tiles = Strip(self.source.matrix, origin).tiles(TILE, self.schedule.read_bytes)
            uncentred, _ = _triangle((tile.T for _, tile in tiles), count)
            self.count, factor = count, uncentred - uncentred.mean(axis=1, keepdims=True)
        else:
            # A leading column of ones takes the mean with it, and leaves the factor of the centred samples.
            rows = (tile for block in self.source.blocks(self.schedule) for tile in row_tiles(block, origin))
            whole, self.count = _triangle((np.insert(tile, 0, 1, axis=1) for tile in rows), width + 1)
            self.mean, uncentred, factor = origin + whole[0, 1:] / whole[0, 0], whole[:, 1:], whole[1:, 1:]
        self.total = float(np.vdot(factor, factor))
        self.rounding = 1e-26 * float(np.vdot(uncentred, uncentred))
        return factor

    @cached_property
    def _origin(self) -> np.ndarray:
        if self.source.dtype.itemsize > 1:
            return self._head_mean
        middle = 128 if self.source.dtype == np.uint8 else 0
        return np.broadcast_to(self.precision(middle), self.source.shape[1])

    @cached_property
    def _head_mean(self) -> np.ndarray:
        count = min(_HEAD_ROWS, max(1, self.schedule.read_bytes // self.source.row_bytes))
        return self.source.first(count).mean(axis=0, dtype=np.float64).astype(self.precision)

    def _strips(self, origin: np.ndarray, widest: int | None = None) -> Iterator[tuple[slice, Strip]]:
        """All columns, as one strip for each task, and where each lies."""
        matrix, (count, width) = self.source.matrix, self.source.shape
        assert matrix is not None
        step = min(-(-width // self.schedule.tasks), widest or width)
        if isinstance(matrix, np.ndarray):
            step = min(step, max(1, self.schedule.carried_bytes // (count * matrix.itemsize)))
        return (
            (slice(at, at + step), Strip(matrix, origin).cut(at, at + step)) for at in range(0, width, step)
        )

    def _note_rounding(self, uncentred_diagonal: np.ndarray) -> None:
        _check_range(squares := float(uncentred_diagonal.sum()))
        if self.precision == np.float64 or self.source.dtype.itemsize == 1:
            self.rounding = 1e-14 * squares  # what remains is from the centring and the eigensolver
        else:
            # Each entry errs by a few ulps of the diagonal, with no common direction, and squares below
            # 1e-38 vanish.
            self.rounding = max(1e-6 * float(uncentred_diagonal.max()), 1e-30)


def iteration_rows(source: Source, schedule: Schedule) -> int:
    """How many rows `scatter_times` reads at once. Short rows make a block that is a single tile."""
    in_one_tile = ITERATION_TILE_VALUES // source.shape[1]
    rows = in_one_tile if 200 <= in_one_tile < TILE else TILE
    return max(1, min(rows, schedule.read_bytes // source.row_bytes))


def _check_range(total: float) -> None:
    if not np.isfinite(total):
        raise OutOfRangeError("the images' values are too large to square; scale them down")


# The tasks. Z is a task's share of the samples, as rows, less the origin. Overflow is checked for above.


@np.errstate(over="ignore", invalid="ignore")
def _gram_of(read_bytes: int, strip: Strip) -> Sums:
    """The panels of ZZᵀ."""
    tiles = (tile for _, tile in strip.tiles(TILE, read_bytes))
    return sum_products(tiles, strip.columns.shape[0], strip.origin.dtype)


@np.errstate(over="ignore", invalid="ignore")
def _scatter_of(origin: np.ndarray, part: Part) -> Sums:
    """The count and the sum of Z's rows, and the panels of ZᵀZ."""
    sums = np.zeros(len(origin))

    def tiles() -> Iterator[np.ndarray]:
        for tile in row_tiles(part, origin):
            sums[:] += np.ones(len(tile), tile.dtype) @ tile
            yield tile.T

    return [part.shape[0], sums, *sum_products(tiles(), len(origin), origin.dtype)]


def _weighted_sums(
    weights: np.ndarray, dtype: type[np.floating], read_bytes: int, job: tuple[Strip, np.ndarray | None]
) -> np.ndarray:
    """weights (k + 1, n) @ Z, into the job's array if it has one. The last row is turned into the mean."""
    (strip, sums), count = job, weights.shape[1]
    if sums is None:
        sums = np.empty((len(weights), len(strip.origin)), dtype)
    for place, tile in strip.tiles(min(max(_THIN_TILE_VALUES // count, TILE // 2), 2 * TILE), read_bytes):
        product = np.matmul(weights, tile, out=sums[:, place] if tile.dtype == dtype else None)
        product[-1] = product[-1] / count + strip.origin[place]
        sums[:, place] = product
    return sums


@np.errstate(over="ignore", invalid="ignore")
def _scatter_times(vectors: np.ndarray, origin: np.ndarray, height: int, moments: bool, part: Part) -> Sums:
    """(Z @ vectors (d, b))ᵀ Z. With `moments`, also the count and the sum of Z's rows, and ‖Z‖²."""
    product = np.zeros(vectors.shape[::-1], vectors.dtype)
    sums = np.zeros(len(origin))
    squares = 0.0
    for start in range(0, part.shape[0], height):
        block = part[start : start + height]
        weights = np.zeros((len(block), len(product)), vectors.dtype)
        tiles = partial(Strip(block, origin).tiles, ITERATION_TILE_VALUES // height)
        for place, tile in tiles():
            weights += tile @ vectors[place]
            if moments:
                sums[place] += np.ones(len(tile), tile.dtype) @ tile
                squares += float(np.vecdot(tile, tile).sum(dtype=np.float64))
            if is_whole := tile.shape == block.shape:
                product += weights.T @ tile
        # Converting each tile again, in the cache, is cheaper than holding the block in floating point.
        for place, tile in () if is_whole else tiles():
            product[:, place] += weights.T @ tile
    return [product, part.shape[0], sums, squares] if moments else [product]


def _triangle(blocks: Iterable[np.ndarray], size: int) -> tuple[np.ndarray, int]:
    """R of the QR factorisation of blocks (any, size), stacked, and the number of their rows."""
    factor, count = np.empty((0, size)), 0
    for block in blocks:
        factor = np.asarray(np.linalg.qr(np.concatenate([factor, block]), mode="r"))
        count = count + len(block)
    return factor, count
