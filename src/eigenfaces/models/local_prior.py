"""What strangers score under the local method, known before any is seen. `benchmarks/prior.py` measures it.

The constants follow the hardest of the sets measured, in which strangers share a camera and a light.
"""

from statistics import NormalDist

import numpy as np

# The mean and standard deviation of a stranger's plain cosine.
PLAIN_MEAN, _PLAIN_SPREAD = 0.876, 0.0105
# The best of m cosines is higher by about this share of log m.
_PER_LOG_EXEMPLAR = 0.003
# The standard deviation of a stranger's whitened cosine, whose mean is 0, by the people in the fit.
_PEOPLE, _WHITENED_SPREADS = (2, 5, 20, 150), (0.030, 0.036, 0.035, 0.024)

NEIGHBOURS = 3
# An ordinary person's nearness, texture gap and coherence (see `lift`), and what a step from each adds.
_NEARNESS, _PER_NEARNESS = 0.828, 3.4
_TEXTURE_GAP, _PER_TEXTURE_GAP = 0.003, 5.0
_COHERENCES, _PER_COHERENCE = (0.885, 0.94), 2.2
_ROOM_SPREAD = 0.032


def whitened_share(people: int) -> float:
    """The whitened cosine's part in the score, if the space was fitted to so many: 0 for one, 1 from 31."""
    return min(1.0, 1.1 * (people - 1) / (people + 2))


def best_of(exemplars: np.ndarray) -> np.ndarray:
    """The factor by which a stranger's plain cosine grows from being compared with so many pictures."""
    return 1 + _PER_LOG_EXEMPLAR * np.log(exemplars)


def lift(nearness: np.ndarray, texture_gaps: np.ndarray, coherences: np.ndarray) -> np.ndarray:
    """The whitened cosine (p,) that strangers get merely by sharing each person's camera and room.

    Whitening removes only what the gallery's other people share. So the lift grows as a person's product
    with their closest neighbours falls, as their overall texture departs from those of others, and as their
    own pictures agree: the squared length of their mean, which one sitting leaves close to 1.
    """
    return (
        _PER_NEARNESS * (_NEARNESS - nearness)
        + _PER_TEXTURE_GAP * (texture_gaps - _TEXTURE_GAP)
        + _PER_COHERENCE * (np.clip(coherences, *_COHERENCES) - _COHERENCES[0])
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


def _blend(whitened_spread: float, fitted: int) -> float:
    """The score's standard deviation, at most."""
    share = whitened_share(fitted)
    return float(share * whitened_spread + (1 - share) * _PLAIN_SPREAD)


def _deviations(chance: float) -> float:
    return -NormalDist().inv_cdf(max(chance, 1e-300))
