"""Four ways to the eigenfaces u: the eigenvectors of AAᵀ, where A's n columns are the centred images.

Vectors are kept as rows. `products.Centred` is A.
"""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from eigenfaces.errors import LimitError
from eigenfaces.linalg.choice import Choice, Components
from eigenfaces.linalg.lanczos import Search, lanczos
from eigenfaces.linalg.products import Centred
from eigenfaces.linalg.symmetric import leading_eigenpairs
from eigenfaces.runtime.blas import serial_blas


class Eigenpairs(NamedTuple):
    """The leading eigenvalues λ, falling, with the eigenvectors of either AAᵀ or AᵀA."""

    values: np.ndarray
    u: np.ndarray | None = None  # (any, d)
    v: np.ndarray | None = None  # (any, n)


Solver = Callable[[Centred, Components], Eigenpairs]


def eigenfaces(A: Centred, pairs: Eigenpairs, k: int) -> np.ndarray:
    """The first k eigenfaces (k, d). From AᵀAv = λv follows AAᵀu = λu, with u = Av / √λ of length 1."""
    values, u, v = pairs
    if u is not None:
        return u[:k]
    assert v is not None
    u = A.times(v[:k] / np.sqrt(values[:k, None]))
    if k and values[k - 1] < 1e-7 * values[0]:
        # Dividing by a small √λ magnifies what rounding left of the strong directions in the faint ones.
        precise = u.astype(np.float64, copy=False)
        u[:] = np.linalg.inv(np.linalg.cholesky(precise @ precise.T)) @ precise
    return u


def solve_gram(A: Centred, components: Components) -> Eigenpairs:
    """Fewer images than pixels: the n × n matrix AᵀA has the same eigenvalues as AAᵀ."""
    values, v = leading_eigenpairs(A.gram(), choice_for(A, components), A.source.dtype)
    return Eigenpairs(values, v=v)


def solve_covariance(A: Centred, components: Components) -> Eigenpairs:
    """More images than pixels: the d × d matrix AAᵀ itself."""
    values, u = leading_eigenpairs(A.scatter(), choice_for(A, components), A.source.dtype)
    return Eigenpairs(values, u=u)


def solve_iteration(search: Search, A: Centred, components: Components) -> Eigenpairs:
    """Many images of many pixels: Lanczos iteration on AAᵀ, which is never formed. Each step is one pass."""
    width, workers = A.source.shape[1], A.schedule.workers
    search = replace(search, noise=1e-14 if A.precision == np.float64 else 3e-8)
    passes_use_blas_threads = workers.count == 1 and not workers.is_remote
    with serial_blas() if search.is_light(width) and not passes_use_blas_threads else nullcontext():
        found = lanczos(
            A.scatter_times, width, lambda values: choice_for(A, components).needed(values), search
        )
    if found is None:
        raise LimitError(
            f"the search needs room for more than the {search.room:,} components that fit in memory; "
            "ask for a smaller count, or allow more memory"
        )
    values, u = found
    A.note_iteration_rounding(values.max(initial=0))
    return Eigenpairs(values, u=u)


def solve_qr(A: Centred, components: Components) -> Eigenpairs:
    """Badly scaled images: the SVD of A's triangular factor, at about ten times the cost.

    Products square the spread of the singular values, and so lose those below 1e-7 of the largest.
    """
    _, singular, vectors = np.linalg.svd(A.triangular_factor(), full_matrices=False)
    count, width = A.source.shape
    return Eigenpairs(singular**2, v=vectors) if count <= width else Eigenpairs(singular**2, u=vectors)


def choice_for(A: Centred, components: Components) -> Choice:
    """The rule for k. It needs A's total, so a product must have been taken."""
    return Choice(components, A.total, (A.count, A.source.shape[1]))
