"""What strangers score under the local method, known before any is seen. `benchmarks/prior.py` measures it.

The constants follow the hardest of the sets measured, in which strangers share a camera and a light.
"""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from eigenfaces.sampling import thinned

# The mean and standard deviation of a stranger's plain cosine.
PLAIN_MEAN, _PLAIN_SPREAD = 0.876, 0.0105
# The best of m cosines is higher by about this share of log m.
_PER_LOG_EXEMPLAR = 0.003
# The standard deviation of a stranger's whitened cosine, whose mean is 0, by the people in the fit.
_PEOPLE, _WHITENED_SPREADS = (2, 5, 20, 150, 600), (0.030, 0.036, 0.035, 0.026, 0.028)
# It is wider for templates past this whitened length, as those of one picture are.
_LONG = 0.19

NEIGHBOURS = 3
# What each of `lift`'s measures adds for a unit step, and the range over which it does.
_NEARNESS, _PER_NEARNESS = 0.828, 3.0
_TEXTURE_GAPS, _PER_TEXTURE_GAP = (0.004, 0.018), 9.5
_COHERENCES, _PER_COHERENCE = (0.885, 0.95), 0.5
_REPETITIONS, _PER_REPETITION = (0.885, 0.96), 0.8
# One picture cannot agree with others. This is what it adds instead.
_ALONE = 0.035
# The whitened length of a template for which those steps hold.
_LENGTH = 0.17
# Above any measured. Unbounded, the lift of somebody quite unlike the rest would refuse their own pictures.
_MOST_LIFT = 0.4
_ROOM_SPREAD = 0.032
_MOST_COMPARED = 32

# The texture gap past which a probe's cosine is shrunk, and the further gap that halves it.
_FAMILIAR, _HALVING = 0.02, 0.025


def whitened_share(people: int) -> float:
    """The whitened cosine's part in the score, if the space was fitted to so many: 0 for one, 1 from 31."""
    return min(1.0, 1.1 * (people - 1) / (people + 2))


def best_of(exemplars: np.ndarray) -> np.ndarray:
    """The factor by which a stranger's plain cosine grows from being compared with so many pictures."""
    return 1 + _PER_LOG_EXEMPLAR * np.log(exemplars)


def lift(
    nearness: np.ndarray, texture_gaps: np.ndarray, people: Sequence[np.ndarray], lengths: np.ndarray
) -> np.ndarray:
    """The whitened cosine (p,) that strangers get merely by sharing each person's camera and room.

    It is a share of the template's whitened length. Whitening removes only what the gallery's other people
    have too, and a mean only what varies between a person's pictures. So the share grows as their product
    with their closest neighbours falls, as their overall texture departs from others', and as their own
    features (n, d) agree, as in one sitting.
    """
    apart = _PER_NEARNESS * (_NEARNESS - nearness) + _PER_TEXTURE_GAP * _excess(texture_gaps, *_TEXTURE_GAPS)
    lifts = (apart + [_one_sitting(features) for features in people]) * lengths / _LENGTH
    return np.minimum(lifts, _MOST_LIFT)


def strangeness(texture_gaps: np.ndarray) -> np.ndarray:
    """Divisors (n,), 1 or more, of the whitened cosines of probes whose texture is this far from everyone's.

    Much enlarged faces all look alike, and would all match whoever's pictures are the softest.
    """
    return 1 + np.maximum(texture_gaps - _FAMILIAR, 0) / _HALVING


def thresholds(rate: float, lengths: np.ndarray, fitted: int) -> np.ndarray:
    """The scores (p,) at which `rate` of strangers get any name, for templates of these whitened lengths."""
    each = -np.expm1(np.log1p(-rate) / len(lengths))
    spread = np.interp(np.log(fitted), np.log(_PEOPLE), _WHITENED_SPREADS)
    return _deviations(each) * _blend(spread * np.sqrt(np.maximum(lengths / _LONG, 1)), fitted)


def room_thresholds(rate: float, lifts: np.ndarray, fitted: int) -> np.ndarray:
    """The scores (p,) that `rate` of the strangers in each person's own room pass against that person."""
    # Squared: in a small gallery the mean itself moves towards the person, and takes up part of the lift.
    return whitened_share(fitted) ** 2 * lifts + _deviations(rate) * _blend(np.array(_ROOM_SPREAD), fitted)


def _one_sitting(features: np.ndarray) -> float:
    """The lift from the mean cosine among a person's pictures, and from that of each with its closest."""
    if len(features) == 1:
        return _ALONE
    some = thinned(features, _MOST_COMPARED)
    cosines = some @ some.T
    coherence = _excess(cosines.mean(), *_COHERENCES)
    repetition = _excess(np.sort(cosines, axis=1)[:, -2].mean(), *_REPETITIONS)
    return float(_PER_COHERENCE * coherence + _PER_REPETITION * repetition)


def _excess(values: np.ndarray, low: float, high: float) -> np.ndarray:
    return np.clip(values, low, high) - low


def _blend(whitened_spreads: np.ndarray, fitted: int) -> np.ndarray:
    """The score's standard deviation, at most."""
    share = whitened_share(fitted)
    return share * whitened_spreads + (1 - share) * _PLAIN_SPREAD


def _deviations(chance: float) -> float:
    return -NormalDist().inv_cdf(max(chance, 1e-300))
