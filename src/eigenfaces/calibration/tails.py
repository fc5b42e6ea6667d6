"""The score that a given share of unseen strangers will pass, predicted from the few that were seen."""

from statistics import NormalDist

import numpy as np

# Distances to this power are close to normal in any dimension (Wilson and Hilferty, 1931).
_POWER = 2 / 3
# Their usual spread as a share of their mean, and how many people's evidence that belief is worth.
_USUAL_SPREAD, _BELIEF = 0.07, 4
# With this many people, the sample's own tail counts as much as the bell curve.
_TAIL_PEOPLE = 30
# Two look-alikes each score high against the other, so a sample of distances knows less than it seems to.
_CAUTION = 0.7
# Distances under this are rounding.
TINY = 0.01


def predicted_scores(
    scores: np.ndarray, people: np.ndarray, shares: np.ndarray, usual_spread: float | None = None
) -> np.ndarray:
    """For each of `shares`, the score that so many new strangers pass, on average over samples like this one.

    `people` says whom each score came from: pictures of one person are no independent evidence.
    """
    count = len(set(people.tolist()))
    bound = _bell_bound(scores, count, shares, usual_spread)
    if count >= 10:
        weight = count**2 / (count**2 + _TAIL_PEOPLE**2)
        bound += weight * (_tail_bound(scores, people, shares) - bound)
    return bound


def predicted_distances(distances: np.ndarray, people: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """As `predicted_scores`: the distance that so many new strangers come within."""
    powers = distances**_POWER
    bound = -predicted_scores(-powers, people, _CAUTION * shares, _USUAL_SPREAD * powers.mean())
    return np.maximum(np.maximum(bound, 0) ** (1 / _POWER), TINY)


def _bell_bound(values: np.ndarray, count: int, shares: np.ndarray, usual_spread: float | None) -> np.ndarray:
    """Student's prediction limit, which widens as `count` falls."""
    freedom = count - 1 + _BELIEF
    squares = count * values.var()
    variance = (
        (squares + _BELIEF * usual_spread**2) / freedom if usual_spread else squares / max(count - 1, 1)
    )
    normal = -np.array([NormalDist().inv_cdf(share) for share in shares])
    student = np.sign(normal) * np.sqrt(freedom * np.expm1(normal**2 * (freedom - 1.5) / (freedom - 1) ** 2))
    return values.mean() + student * np.sqrt(variance * (1 + 1 / count))


def _tail_bound(values: np.ndarray, people: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The sample's quantiles, continued past its top few values by an exponential tail."""
    order = np.argsort(-values, kind="stable")
    ranked, passing = values[order], np.arange(1, len(values) + 1) / (len(values) + 1)
    top = min(len(values) // 2, max(10, min(len(values) // 10, 50)))
    witnesses = len(set(people[order[:top]].tolist()))
    # The prediction from an exponential whose scale is itself estimated from `witnesses` people.
    reach = witnesses * np.expm1(np.log(passing[top] / shares) / witnesses)
    beyond = ranked[top] + (ranked[:top].mean() - ranked[top]) * reach
    return np.where(shares < passing[top], beyond, np.interp(shares, passing, ranked))


def robust_spread(values: np.ndarray) -> float:
    """The standard deviation of normal values, from their median deviation, which outliers do not move."""
    return float(1.48 * np.median(np.abs(values - np.median(values))))
