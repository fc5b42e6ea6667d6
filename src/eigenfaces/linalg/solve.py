"""Fitting an eigenspace: plan, solve in the cheapest precision that will do, cut, and fix the signs."""

from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial

import numpy as np

from eigenfaces.errors import InputError, LimitError
from eigenfaces.linalg.blocks import keep_freed_buffers, result_dtype
from eigenfaces.linalg.choice import Choice, Components, checked_components
from eigenfaces.linalg.covariance import solve_covariance
from eigenfaces.linalg.eigenspace import MAX_PIXELS, Eigenspace
from eigenfaces.linalg.gram import solve_gram
from eigenfaces.linalg.iteration import solve_iteration
from eigenfaces.linalg.plan import Plan, is_modest, plan_fit, triangular_fits
from eigenfaces.linalg.rows import Rows
from eigenfaces.linalg.signs import fix_signs
from eigenfaces.linalg.solution import OutOfRangeError, Solution
from eigenfaces.linalg.source import RowSource, Source, gathered
from eigenfaces.linalg.triangular import solve_triangular
from eigenfaces.runtime.budget import in_words
from eigenfaces.runtime.threads import Mapper, serial_blas

# An eigenvalue is trusted when it stands this far above its blur.
_CLEAR = 1e4


def fit_eigenspace(
    rows: Rows | Source, components: Components = None, *, memory: int | None = None, mapper: Mapper = map
) -> Eigenspace:
    """The principal directions of rows (n, d), or of (n, ...) flattened.

    `components` is a count, cut to the rank; a share of the variance; or None for the spectrum's knee.
    The fit takes at most `memory` bytes, and runs its passes through `mapper`.
    """
    return _fit(rows, checked_components(components), memory, mapper)[0]


def fit_with_weights(rows: np.ndarray, components: Components = None) -> tuple[Eigenspace, np.ndarray]:
    """The space and the weights (n, k) of its own rows (n, d), which the Gram solver has for nothing."""
    space, weights = _fit(rows, checked_components(components), None, map)
    return space, space.project(rows) if weights is None else weights


def as_source(rows: Rows | Source) -> Source:
    """The rows as a source, if a space can be fitted to them."""
    source = rows if isinstance(rows, Source) else RowSource(rows)
    if source.dtype.kind not in "buif":
        raise InputError(f"images of type {source.dtype} cannot be used; give uint8, uint16 or floats")
    if 0 in source.shape:
        raise InputError(f"there is nothing to fit: {source.shape[0]} images of {source.shape[1]} pixels")
    if source.shape[1] > MAX_PIXELS:
        raise LimitError(f"images of {source.shape[1]:,} pixels are past the limit of {MAX_PIXELS:,}")
    return source


@np.errstate(over="ignore", invalid="ignore")  # both are checked for, and refused in words
def _fit(
    rows: Rows | Source, components: Components, memory: int | None, mapper: Mapper
) -> tuple[Eigenspace, np.ndarray | None]:
    source = as_source(rows)
    plan = plan_fit(source, components, memory, mapper)
    keep_freed_buffers()
    if plan.gather is None:
        with serial_blas() if is_modest(source) else nullcontext():
            return _run(source, components, plan)
    with gathered(source, plan.how, plan.gather == "memory") as copy:
        # The copy is on this machine, so the arithmetic stays here too.
        return _run(copy, components, plan if mapper is map else plan_fit(copy, components, memory, map))


def _run(source: Source, components: Components, plan: Plan) -> tuple[Eigenspace, np.ndarray | None]:
    dtype, width = result_dtype(source.dtype), source.shape[1]
    solution, values = _resolved(source, components, plan)
    k = len(values)
    if (size := k * width * np.dtype(dtype).itemsize) > plan.budget:
        raise LimitError(
            f"the {k:,} eigenfaces chosen take {in_words(size)} of the {in_words(plan.budget)} allowed; "
            "allow more memory or ask for a smaller count"
        )
    mean, basis = solution.directions(k)
    basis = np.asarray(basis, dtype, order="C")
    if plan.solver == "gram" and k and values[-1] < 1e-7 * values[0]:
        # Dividing by a small √λ magnifies what rounding left of the strong directions in the faint ones.
        wide = basis.astype(np.float64, copy=False)
        basis[:] = np.linalg.inv(np.linalg.cholesky(wide @ wide.T)) @ wide
    signs, images = fix_signs(basis), solution.image_vectors
    weights = None if images is None else (images[:k].T * (signs * np.sqrt(values))).astype(dtype, order="C")
    divisor = max(1, solution.count - 1)
    total = solution.total if solution.total > solution.blur else 0.0
    return Eigenspace(mean.astype(dtype), basis, values / divisor, solution.count, total / divisor), weights


def _resolved(source: Source, components: Components, plan: Plan) -> tuple[Solution, np.ndarray]:
    """The first solution that is sure of every eigenvalue wanted, and those of them above the rank's cut."""
    narrow = result_dtype(source.dtype) == np.float32
    for solution, summed_in_float64 in _attempts(source, components, plan):
        choice = Choice(components, solution.total, (solution.count, source.shape[1]))
        values = solution.values[: choice.count(solution.values)]
        doubtful = values < _CLEAR * solution.blur
        if summed_in_float64 and narrow:
            doubtful &= values > solution.blur  # they hold nothing finer, so the rest are zero
        if not doubtful.any():
            break
    # Below this, a direction is only the rounding of samples that were stored in float32.
    floor = 1e-14 * solution.total if narrow else 0
    return solution, values[values > max(solution.blur, floor)]


def _attempts(source: Source, components: Components, plan: Plan) -> Iterator[tuple[Solution, bool]]:
    """Solutions from the quickest to the most precise, and whether each was summed in float64."""
    exact = {"gram": solve_gram, "covariance": solve_covariance}
    solver = partial(solve_iteration, plan.search) if plan.search else exact[plan.solver]
    summed_exactly = source.dtype.itemsize == 1 and not plan.search
    if summed_exactly or _worth_trying_float32(source, components):
        with suppress(OutOfRangeError):
            yield solver(source, components, np.float32, plan.how), summed_exactly
    if not summed_exactly:
        yield solver(source, components, np.float64, plan.how), True
    if not plan.search and triangular_fits(source, plan):
        yield solve_triangular(source, replace(plan.how, mapper=map, tasks=1)), True


def _worth_trying_float32(source: Source, components: Components) -> bool:
    """Not if the products are cheap anyway, as they are beside finding every eigenpair."""
    size, length = sorted(source.shape)
    nearly_all = components >= size / 2 if isinstance(components, int) else components == 1
    cheap = size * size * length < 1e7 or (nearly_all and length < 20 * size)
    return result_dtype(source.dtype) == np.float32 and not cheap
