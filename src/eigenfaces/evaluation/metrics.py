"""Rates, curves and their 95% confidence intervals. Higher scores are closer; −inf is never accepted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import floor, sqrt
from typing import Any, NamedTuple

import numpy as np

_Z = 1.959964  # 95% of a normal distribution lies within this many deviations
_RESAMPLES = 400


@dataclass(frozen=True)
class Estimate:
    """A share of `count` trials, and its 95% confidence interval. Over repeated splits, their means."""

    value: float
    low: float
    high: float
    count: int
    spread: float | None = None  # the standard deviation of the value over repeated splits

    @property
    def band(self) -> tuple[float, float]:
        """What to draw around the value: the interval or, over repeated splits, a deviation either way."""
        if self.spread is None:
            return self.low, self.high
        return self.value - self.spread, self.value + self.spread

    def __str__(self) -> str:
        if self.spread is not None:
            return f"{100 * self.value:.1f}% ± {100 * self.spread:.1f}"
        return f"{100 * self.value:.1f}% ({100 * self.low:.1f}-{100 * self.high:.1f})"


class Roc(NamedTuple):
    """The shares of impostor and of genuine scores that reach each threshold, from the strictest on."""

    false_accepts: np.ndarray
    true_accepts: np.ndarray
    thresholds: np.ndarray

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.true_accepts, self.false_accepts))

    def equal_error(self) -> tuple[float, float]:
        """The rate at which false accepts equal false rejects, and the first threshold past that point."""
        excess = self.false_accepts - (1 - self.true_accepts)
        return float(np.interp(0, excess, self.false_accepts)), float(self.thresholds[(excess >= 0).argmax()])


def roc_curve(genuine: np.ndarray, impostor: np.ndarray) -> Roc:
    """The curve from (0, 0) to (1, 1), with only its corners: two points for each genuine score."""
    genuine, impostor = np.sort(genuine), np.sort(impostor)
    steps = np.unique(genuine)
    above = np.searchsorted(impostor, steps, "right")
    thresholds = np.union1d(steps, [np.inf, impostor[0], *impostor[above[above < len(impostor)]]])[::-1]
    false, true = (1 - np.searchsorted(scores, thresholds) / len(scores) for scores in (impostor, genuine))
    return Roc(false, true, thresholds)


def ranks_of(scores: np.ndarray, people: np.ndarray) -> np.ndarray:
    """Each row's place (n,), from 1, of its own person in scores (n, p). A tie goes to the earlier column."""
    own = scores[np.arange(len(scores)), people][:, None]
    earlier = np.arange(scores.shape[1]) < people[:, None]
    return 1 + ((scores > own) | ((scores == own) & earlier)).sum(axis=1)


def score_passed_by(scores: np.ndarray, rate: float) -> float:
    """The lowest score that at most `rate` of these lie above."""
    place = len(scores) - 1 - floor(rate * len(scores) + 1e-9)
    return float(np.partition(scores, max(place, 0))[max(place, 0)])


def best_threshold(scores: np.ndarray, same: np.ndarray) -> float:
    """The threshold that decides most pairs rightly, midway between the scores on either side of it."""
    steps = np.unique(scores[np.isfinite(scores)]).astype(float)
    if not len(steps):
        return 0.0
    candidates = np.concatenate([steps[:1], (steps[:-1] + steps[1:]) / 2, np.nextafter(steps[-1:], np.inf)])
    refused_same, refused_other = (
        np.searchsorted(np.sort(scores[kind]), candidates) for kind in (same, ~same)
    )
    return float(candidates[(refused_other - refused_same).argmax()])


def share(hits: Sequence[bool] | np.ndarray, people: Sequence[Any] | np.ndarray) -> Estimate:
    """The share of hits, with Wilson's interval.

    One person's pictures tend to succeed or fail together, so they count as fewer independent trials.
    """
    groups = np.unique(people, return_inverse=True)[1]
    count, value, sizes = len(hits), float(np.mean(hits)), np.bincount(groups)
    independent = float(count)
    if 0 < value < 1 and len(sizes) > 1:
        gaps = np.bincount(groups, hits) - value * sizes
        variance = float(gaps @ gaps) * len(sizes) / (len(sizes) - 1) / count**2
        independent = value * (1 - value) / max(variance, value * (1 - value) / count)
    weight = _Z**2 / independent
    middle = (value + weight / 2) / (1 + weight)
    reach = sqrt(weight * value * (1 - value) + weight**2 / 4) / (1 + weight)
    return Estimate(value, min(value, max(0, middle - reach)), max(value, min(1, middle + reach)), count)


def share_at_rate(
    scores: np.ndarray, people: Sequence[Any], others: np.ndarray, other_people: Sequence[Any], rate: float
) -> Estimate:
    """The share of `scores` above the score that `rate` of `others` pass.

    That threshold is itself uncertain, so the interval also spans seeded resamplings of both sides' people.
    """
    estimate = share(scores > score_passed_by(others, rate), people)
    random, order = np.random.default_rng(0), np.argsort(-others)
    groups, other_groups = (np.unique(side, return_inverse=True)[1] for side in (people, other_people))

    def weights(of: np.ndarray) -> np.ndarray:
        count = of.max() + 1
        return np.bincount(random.integers(count, size=count), minlength=count)[of]

    resampled = []
    for _ in range(_RESAMPLES):
        passing = np.cumsum(weights(other_groups)[order])
        threshold = others[order[np.searchsorted(passing, rate * passing[-1], "right")]]
        resampled.append(np.average(scores > threshold, weights=weights(groups)))
    low, high = np.quantile(resampled, (0.025, 0.975)).tolist()
    return replace(estimate, low=min(estimate.low, low), high=max(estimate.high, high))


def mean_and_spread(repeats: Sequence[Estimate]) -> Estimate:
    """Repeats test the same pictures again, so they do not narrow the interval."""
    table = np.array([(each.value, each.low, each.high, each.count) for each in repeats])
    value, low, high, count = table.mean(axis=0).tolist()
    return Estimate(value, low, high, round(count), float(table[:, 0].std(ddof=1)) if repeats[1:] else None)


def equal_error_rate(roc: Roc, genuine: np.ndarray, people: Sequence[Any]) -> Estimate:
    """The rate, with the interval of the false rejects there: genuine scores are the scarcer kind."""
    value, threshold = roc.equal_error()
    rejects = share(genuine < threshold, people)
    return Estimate(value, min(value, rejects.low), max(value, rejects.high), len(genuine))
