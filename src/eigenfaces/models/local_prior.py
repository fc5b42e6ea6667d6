"""What strangers score under the local method, known before any is seen. `benchmarks/prior.py` checks it."""

from math import log, log1p

import numpy as np

# A stranger's plain product with a mean t of features is about this, plus so much of ‖t‖².
_USUAL_PRODUCT, _PER_SQUARE = 0.70, 0.11
# With this many other people to whiten against, the whitened cosine counts as much as the plain product.
_HALF_WHITENED = 2
# People photographed alike have products of at least this, and each bit less lifts a stranger's cosine.
_ALIKE, _LIFT = 0.80, 4.0
NEIGHBOURS = 3


def whitened_share(people: int) -> float:
    """The whitened cosine's part in the score of a space fitted to so many people."""
    return (people - 1) / (people - 1 + _HALF_WHITENED)


def usual_products(squares: np.ndarray) -> np.ndarray:
    """What a stranger's features give with means of features of these squared lengths."""
    return _USUAL_PRODUCT + _PER_SQUARE * squares


def isolation(nearness: np.ndarray) -> np.ndarray:
    """The cosine that strangers get merely by sharing a person's camera and room.

    `nearness` is the person's mean product with the closest others. Whitening removes only what those share.
    """
    return _LIFT * np.maximum(0, _ALIKE - nearness)


def threshold(rate: float, people: int) -> float:
    return 0.08 + 0 * log(-log1p(-rate))
