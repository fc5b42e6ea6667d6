"""What strangers score under the local method, known before any is seen. `benchmarks/prior.py` measures it.

The constants follow the hardest of the sets measured, in which strangers share a camera and a light.
"""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

# The mean and standard deviation of a stranger's plain cosine.
PLAIN_MEAN, _PLAIN_SPREAD = 0.876, 0.0105
# The best of m cosines is higher by about this share of log m.
_PER_LOG_EXEMPLAR = 0.003
# The standard deviation of a stranger's whitened cosine, whose mean is 0, by the people in the fit.
_PEOPLE, _WHITENED_SPREADS = (2, 5, 20, 150, 600), (0.030, 0.036, 0.035, 0.024, 0.028)

NEIGHBOURS = 3
# What each of `lift`'s measures adds for a unit step, and the range over which it does.
_NEARNESS, _PER_NEARNESS = 0.828, 3.0
_TEXTURE_GAPS, _PER_TEXTURE_GAP = (0.004, 0.018), 9.0
_COHERENCES, _PER_COHERENCE = (0.885, 0.95), 0.6
_REPETITIONS, _PER_REPETITION = (0.885, 0.96), 0.95
_ROOM_SPREAD = 0.032
_MOST_COMPARED = 32


def whitened_share(people: int) -> float:
    """The whitened cosine's part in the score, if the space was fitted to so many: 0 for one, 1 from 31."""
    return min(1.0, 1.1 * (people - 1) / (people + 2))


def best_of(exemplars: np.ndarray) -> np.ndarray:
    """The factor by which a stranger's plain cosine grows from being compared with so many pictures."""
    return 1 + _PER_LOG_EXEMPLAR * np.log(exemplars)


def lift(nearness: np.ndarray, texture_gaps: np.ndarray, people: Sequence[np.ndarray]) -> np.ndarray:
    """The whitened cosine (p,) that strangers get merely by sharing each person's camera and room.

    Whitening removes only what the gallery's other people share, and a mean only what varies between a
    person's pictures. So the lift grows as their product with their closest neighbours falls, as their
    overall texture departs from others', and as their own features (n, d) agree, as in one sitting.
    """
    coherences, repetitions = np.array([_agreement(features) for features in people]).T
    return (
        _PER_NEARNESS * (_NEARNESS - nearness)
        + _PER_TEXTURE_GAP * _excess(texture_gaps, *_TEXTURE_GAPS)
        + _PER_COHERENCE * _excess(coherences, *_COHERENCES)
        + _PER_REPETITION * _excess(repetitions, *_REPETITIONS)
    )


def threshold(rate: float, people: int, fitted: int) -> float:
    """The score at which `rate` of strangers get one of so many people's names."""
    each = -np.expm1(np.log1p(-rate) / people)
    spread = np.interp(np.log(fitted), np.log(_PEOPLE), _WHITENED_SPREADS)
    return _deviations(each) * _blend(spread, fitted)


def room_thresholds(rate: float, lifts: np.ndarray, fitted: int) -> np.ndarray:
    """The scores (p,) that `rate` of the strangers in each person's own room pass against that person."""
    # Squared: in a small gallery the mean itself moves towards the person, and takes up part of the lift.
    return whitened_share(fitted) ** 2 * lifts + _deviations(rate) * _blend(_ROOM_SPREAD, fitted)


def _agreement(features: np.ndarray) -> tuple[float, float]:
    """The mean cosine among a person's pictures, and that of each with the closest other."""
    if len(features) == 1:
        return 1, 1
    some = features[:: -(-len(features) // _MOST_COMPARED)]
    cosines = some @ some.T
    return cosines.mean(), np.sort(cosines, axis=1)[:, -2].mean()


def _excess(values: np.ndarray, low: float, high: float) -> np.ndarray:
    return np.clip(values, low, high) - low


def _blend(whitened_spread: float, fitted: int) -> float:
    """The score's standard deviation, at most."""
    share = whitened_share(fitted)
    return float(share * whitened_spread + (1 - share) * _PLAIN_SPREAD)


def _deviations(chance: float) -> float:
    return -NormalDist().inv_cdf(max(chance, 1e-300))
