"""The leading eigenpairs of a symmetric operator, by block Lanczos with thick restarts."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from eigenfaces.errors import EigenfacesError

_MAX_RESTARTS = 200


@dataclass(frozen=True)
class Search:
    """How to search: `block` vectors a product, and at most `capacity` held, the block included."""

    block: int
    capacity: int
    tolerance: float  # on ‖Av − λv‖ / λ, which bounds the relative error of λ
    noise: float  # of the products, as a share of the largest eigenvalue
    first_check: int = 0  # convergence is first checked at this many vectors
    check_growth: float = 1  # and again each time that they have grown by this factor

    @property
    def room(self) -> int:
        """The most eigenpairs that can be found."""
        return self.capacity - 3 * self.block

    def is_light(self, size: int) -> bool:
        """Whether the steps between products are too small for BLAS's threads, which stall under load."""
        return size * self.capacity**2 < 1e10


def lanczos(
    multiply: Callable[[np.ndarray], np.ndarray],
    size: int,
    needed: Callable[[np.ndarray], int],
    search: Search,
) -> tuple[np.ndarray, np.ndarray] | None:
    """Falling eigenvalues (k,) and eigenvectors (k, size), or None if k is more than there is room for.

    `multiply` takes rows (b, size) to their products with the positive semi-definite operator, and
    `needed` says from estimates of the leading eigenvalues how many are wanted.
    """
    random = np.random.default_rng(0)
    found = _converge(multiply, size, needed, search, random)
    # A block of b vectors sees at most b copies of a repeated eigenvalue, so b copies may hide more.
    while found is not None and _may_hide_copies(found[0], search):
        wider = min(2 * search.block, (search.capacity - len(found[0])) // 3)
        if wider <= search.block:
            return None
        search = replace(search, block=wider)
        found = _converge(multiply, size, needed, search, random)
    return found


def _converge(
    multiply: Callable[[np.ndarray], np.ndarray],
    size: int,
    needed: Callable[[np.ndarray], int],
    search: Search,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray] | None:
    block, check_at = search.block, search.first_check
    basis = np.empty((search.capacity, size))
    projected = np.zeros((search.capacity, search.capacity))  # the operator in that basis; lower triangle
    random.standard_normal(out=basis[:block])
    _orthonormalise(basis[:block], basis[:0], random)
    used, restarts, scale = block, 0, 0.0
    while restarts <= _MAX_RESTARTS:
        last, next_block = slice(used - block, used), basis[used : used + block]
        next_block[:] = multiply(basis[last])
        # Products are squared below, so their size is brought near 1 to stay in range.
        scale = scale or float(max(next_block.max(), -next_block.min())) or 1.0
        next_block /= scale
        projected[last, :used] = overlaps = next_block @ basis[:used].T
        next_block -= overlaps @ basis[:used]
        coupling = _orthonormalise(next_block, basis[:used], random)
        full = used + 2 * block > search.capacity
        if full or used >= check_at:
            check_at = int(used * search.check_growth)
            values, ritz = np.linalg.eigh(projected[:used, :used])
            values, ritz = values[::-1], np.ascontiguousarray(ritz.T[::-1])
            k, zero = needed(values * scale), search.noise * max(values[0], 1e-6)
            if values[-1] <= zero:  # the rank may be used up, and then one zero stands for them all
                k = min(k, int(np.count_nonzero(values > zero)) + 1)
            residuals = np.linalg.norm(ritz[:k, last] @ coupling, axis=1)
            allowed = np.maximum(search.tolerance * values[:k], zero)
            if k <= used and np.all(residuals <= allowed):
                return values[:k] * scale, ritz[:k] @ basis[:used]
            if full:
                if k > search.room and restarts:
                    return None
                kept = min(used - block, (min(k, search.room) + used) // 2)
                _restart(basis, projected, values[:kept], ritz[:kept], block)
                used, restarts, check_at = kept, restarts + 1, 0
        used += block
    raise EigenfacesError("the eigenfaces did not converge; allow more memory, or ask for fewer components")


def _restart(
    basis: np.ndarray, projected: np.ndarray, values: np.ndarray, ritz: np.ndarray, block: int
) -> None:
    """Shrink the basis, in place, to the best estimates so far and the next block."""
    kept, used = ritz.shape
    for start in range(0, basis.shape[1], 1024):
        strip = basis[:, start : start + 1024]
        strip[:kept] = ritz @ strip[:used]
    basis[kept : kept + block] = basis[used : used + block]
    projected[:] = 0
    projected[range(kept), range(kept)] = values


def _orthonormalise(rows: np.ndarray, basis: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Make rows (b, size) orthonormal to each other and to the basis, in place; old = result @ new."""
    factor = None
    while True:
        squares, rotation = np.linalg.eigh(rows @ rows.T)
        floor = 1e-14 * squares[-1] + 1e-60
        if squares[0] <= floor:
            # The rows are dependent, as when the operator's rank is used up. Noise at the level of
            # rounding moves no answer, and gives the next round new directions.
            rows += random.standard_normal(rows.shape) * (1e-7 * np.sqrt(floor / rows.shape[1]))
        lengths = np.sqrt(np.maximum(squares, floor))
        rows[:] = (rotation / lengths).T @ rows
        factor = rotation * lengths if factor is None else factor @ (rotation * lengths)
        # Scaling short rows up has magnified their rounding errors along the basis.
        overlaps = rows @ basis.T
        rows -= overlaps @ basis
        if squares[0] > 1e-4 * squares[-1] + floor and np.abs(overlaps).max(initial=0) < 1e-7:
            return factor


def _may_hide_copies(values: np.ndarray, search: Search) -> bool:
    if len(values) <= search.block:
        return False
    firsts, lasts = values[: len(values) - search.block + 1], values[search.block - 1 :]
    copies = firsts - lasts <= search.tolerance * firsts
    # More copies of the last value wanted, or of zero, would change nothing.
    above_last = firsts - values[-1] > np.maximum(search.tolerance * firsts, search.noise * values[0])
    return bool(np.any(copies & above_last))
