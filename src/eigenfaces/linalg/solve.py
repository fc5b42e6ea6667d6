"""Fitting an eigenspace: solve in the cheapest precision that will do, cut to the rank, and fix the signs."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial

import numpy as np

from eigenfaces.errors import InputError, LimitError
from eigenfaces.linalg import costs
from eigenfaces.linalg.choice import Components, checked_components
from eigenfaces.linalg.eigenspace import MAX_PIXELS, Eigenspace
from eigenfaces.linalg.lanczos import Search
from eigenfaces.linalg.products import Centred, OutOfRangeError
from eigenfaces.linalg.solvers import (
    Eigenpairs,
    Solver,
    choice_for,
    eigenfaces,
    solve_covariance,
    solve_gram,
    solve_iteration,
    solve_qr,
)
from eigenfaces.linalg.tiles import result_dtype
from eigenfaces.runtime.blas import serial_blas
from eigenfaces.runtime.budget import in_words
from eigenfaces.runtime.sources import RowSource, Schedule, Source

# An eigenvalue is trusted when it is this many times its rounding error.
_TRUSTED = 1e4
_SIGN_TIE = 1 - 1e-4


@dataclass(frozen=True)
class Method:
    """How a fit runs."""

    schedule: Schedule
    search: Search | None = None  # for iteration; None to solve exactly
    room_for_qr: bool = True
    memory: float = np.inf  # the most bytes that the eigenfaces may take


def fit_eigenspace(rows: np.ndarray, components: Components = None) -> Eigenspace:
    """The principal directions of rows (n, d), or of (n, ...) flattened.

    `components` is a count, cut to the rank; a share of the variance; or None for the spectrum's knee.
    """
    return _fit_array(rows, components)[0]


def fit_with_weights(rows: np.ndarray, components: Components = None) -> tuple[Eigenspace, np.ndarray]:
    """The space, and the weights (n, k) of its own rows (n, d)."""
    space, weights = _fit_array(rows, components)
    return space, space.project(rows) if weights is None else weights


def check_fittable(source: Source) -> None:
    if source.dtype.kind not in "buif":
        raise InputError(f"images of type {source.dtype} cannot be used; give uint8, uint16 or floats")
    if 0 in source.shape:
        raise InputError(f"there is nothing to fit: {source.shape[0]} images of {source.shape[1]} pixels")
    if source.shape[1] > MAX_PIXELS:
        raise LimitError(f"images of {source.shape[1]:,} pixels are past the limit of {MAX_PIXELS:,}")


@np.errstate(over="ignore", invalid="ignore")  # both are checked for, and refused in words
def solve(source: Source, components: Components, method: Method) -> tuple[Eigenspace, np.ndarray | None]:
    """The space, and the samples' weights Uᵀ(x − m) = √λ v if the solver found v."""
    dtype, width = result_dtype(source.dtype), source.shape[1]
    # Such a fit would wake BLAS's threads, but is too small to gain from them.
    is_small = not source.is_sequential and 1e6 < costs.exact_work(source.shape) < 2 * costs.THREAD_WORK
    with serial_blas() if is_small else nullcontext():
        A, pairs, k = _first_trusted(source, components, method)
        if (size := k * width * np.dtype(dtype).itemsize) > method.memory:
            raise LimitError(
                f"the {k:,} eigenfaces take {in_words(size)} of the {in_words(method.memory)} allowed; "
                "allow more memory or ask for a smaller count"
            )
        basis = np.asarray(eigenfaces(A, pairs, k), dtype, order="C")
    values, signs = pairs.values[:k], _fix_signs(basis)
    weights = (
        None if pairs.v is None else (pairs.v[:k].T * (signs * np.sqrt(values))).astype(dtype, order="C")
    )
    total, divisor = A.total if A.total > A.rounding else 0.0, max(1, A.count - 1)
    return Eigenspace(A.mean.astype(dtype), basis, values / divisor, A.count, total / divisor), weights


def _fit_array(rows: np.ndarray, components: Components) -> tuple[Eigenspace, np.ndarray | None]:
    components, source = checked_components(components), RowSource(rows)
    check_fittable(source)
    if source.matrix is None:
        source = RowSource(rows[:].reshape(source.shape))
    shape, k = source.shape, costs.known_count(source.shape, components)
    if costs.iteration_pays(shape, k, True) and (searches := costs.iteration_searches(shape, k, True)):
        method = Method(costs.on_threads(2 * shape[0] * shape[1] * searches[0].block), searches[0])
    else:
        method = Method(costs.on_threads(costs.exact_work(shape)))
    return solve(source, components, method)


def _first_trusted(source: Source, components: Components, method: Method) -> tuple[Centred, Eigenpairs, int]:
    """The first solution whose wanted eigenvalues stand clear of rounding, and how many are not zero."""
    is_narrow = result_dtype(source.dtype) == np.float32
    for solver, precision, sums_are_float64 in _attempts(source, components, method):
        A = Centred(source, method.schedule, precision)
        try:
            pairs = solver(A, components)
        except OutOfRangeError:
            if precision == np.float64:
                raise
            continue
        values = pairs.values[: choice_for(A, components).count(pairs.values)]
        doubtful = values < _TRUSTED * A.rounding
        if sums_are_float64 and is_narrow:
            doubtful &= values > A.rounding  # the samples hold nothing finer, so the rest are zero
        if not doubtful.any():
            break
    # Below this, a direction is only the rounding of samples that were stored in float32.
    floor = 1e-14 * A.total if is_narrow else 0
    return A, pairs, int(np.count_nonzero(values > max(A.rounding, floor)))


def _attempts(
    source: Source, components: Components, method: Method
) -> Iterator[tuple[Solver, type[np.floating], bool]]:
    """Solvers and precisions from the quickest to the most precise, and whether the sums are in float64."""
    solver: Solver = solve_gram if source.shape[0] <= source.shape[1] else solve_covariance
    if method.search:
        solver = partial(solve_iteration, method.search)
    if source.dtype.itemsize == 1 and not method.search:
        yield solver, np.float32, True  # exact; see `tiles.TILE`
    else:
        if _worth_trying_float32(source, components):
            yield solver, np.float32, False
        yield solver, np.float64, True
    if method.room_for_qr and not method.search:
        yield solve_qr, np.float64, True


def _worth_trying_float32(source: Source, components: Components) -> bool:
    """Not if the products are cheap anyway, as they are beside finding every eigenpair."""
    size, length = sorted(source.shape)
    nearly_all = components >= size / 2 if isinstance(components, int) else components == 1
    cheap = size * size * length < 1e7 or (nearly_all and length < 20 * size)
    return result_dtype(source.dtype) == np.float32 and not cheap


def _fix_signs(basis: np.ndarray) -> np.ndarray:
    """Make each row's entry of largest magnitude positive, in place. Returns the signs (k,) that did it.

    Mirrored images give rows whose extremes are equal and opposite, which rounding must not decide:
    among entries within 0.01% of the largest, the first counts.
    """
    highs, lows = basis.max(axis=1), -basis.min(axis=1)
    flips = lows > highs
    for row in np.flatnonzero(np.minimum(highs, lows) >= _SIGN_TIE * np.maximum(highs, lows)):
        flips[row] = basis[row, np.argmax(np.abs(basis[row]) >= _SIGN_TIE * max(highs[row], lows[row]))] < 0
    for row in np.flatnonzero(flips):
        np.negative(basis[row], out=basis[row])
    return np.where(flips, -1, 1)
