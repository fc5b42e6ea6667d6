"""The rule that settles each eigenvector's arbitrary sign."""

import numpy as np

_TIE = 1 - 1e-4


def fix_signs(basis: np.ndarray) -> np.ndarray:
    """Make each row's entry of largest magnitude positive, in place; the signs (k,) that did it.

    Mirrored images give rows whose extremes are equal and opposite, which rounding must not decide:
    among entries within 0.01% of the largest, the first counts.
    """
    highs, lows = basis.max(axis=1), -basis.min(axis=1)
    flips = lows > highs
    for row in np.flatnonzero(np.minimum(highs, lows) >= _TIE * np.maximum(highs, lows)):
        flips[row] = basis[row, np.argmax(np.abs(basis[row]) >= _TIE * max(highs[row], lows[row]))] < 0
    for row in np.flatnonzero(flips):
        np.negative(basis[row], out=basis[row])
    return np.where(flips, -1, 1)
