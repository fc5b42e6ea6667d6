"""What a solver hands back, before k is settled."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eigenfaces.errors import InputError


@dataclass(frozen=True)
class Solution:
    """Leading eigenvalues of the scatter AAᵀ, and the means to get their eigenvectors."""

    values: np.ndarray  # falling
    total: float  # the sum of all eigenvalues
    count: int
    blur: float  # how far rounding may have moved any eigenvalue
    directions: Callable[[int], tuple[np.ndarray, np.ndarray]]  # k → mean (d,), basis (k, d)
    image_vectors: np.ndarray | None = None  # eigenvectors (any, n) of AᵀA, where those were found


class OutOfRangeError(InputError):
    """The samples' squares overflow the precision that was tried."""


def check_range(total: float) -> None:
    if not np.isfinite(total):
        raise OutOfRangeError("the images' values are too large to square; scale them down")


def product_blur(squares: np.ndarray, exact: bool) -> float:
    """The blur from products whose uncentred diagonal is `squares`; `exact` if summed in float64."""
    with np.errstate(over="ignore"):
        total = float(squares.sum())
    check_range(total)
    # In float32 each entry errs by a few ulps of the diagonal, with no common direction, and squares
    # below 1e-38 vanish. In float64 what remains is the centring and the eigensolver.
    return 1e-14 * total if exact else max(1e-6 * float(squares.max()), 1e-30)
