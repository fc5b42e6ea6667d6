"""Calibrating: scoring held-out pictures, to learn what strangers and enrolled people will score."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from eigenfaces.calibration.tails import TINY, predicted_scores
from eigenfaces.calibration.thresholds import LOG_CHANCES, Calibration
from eigenfaces.models.scorer import BATCH, Scorer, Templates

# Fewer strangers than this say too little about spread to add anything to a prior.
_FEWEST_BESIDE_PRIOR = 4
# So few single pictures often happen to be less alike than strangers will be.
_FEW_PICTURES = 8
_SHIFTS_ALLOWED = 1.25

# Gives the vectors of slightly moved copies of enrolled crops, and whose each is.
Shifted = Callable[[], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """A gallery, and the features of pictures that neither its scorer nor its templates have seen."""

    scorer: Scorer
    templates: Templates
    genuine: np.ndarray
    genuine_people: np.ndarray  # indices into `templates`
    strangers: np.ndarray
    stranger_people: np.ndarray  # labels that only tell these people apart


class _Trials(NamedTuple):
    scores: np.ndarray
    residuals: np.ndarray
    people: np.ndarray  # whom each picture shows
    compared: np.ndarray  # how many people each was compared with

    def where(self, wanted: np.ndarray) -> "_Trials":
        return _Trials(*(column[wanted] for column in self))


def calibrate(
    scorer: Scorer,
    templates: Templates,
    rehearsals: Iterable[Rehearsal],
    counter_examples: np.ndarray | None,
    shifted: Shifted | None,
) -> Calibration:
    """Calibrate a scorer whose real gallery is `templates`. Counter-examples are vectors to refuse."""
    own_parts, stranger_parts = [], []
    for each in rehearsals:
        own_parts.append(_score(each.scorer, each.templates, each.genuine, each.genuine_people, claimed=True))
        stranger_parts.append(_score(each.scorer, each.templates, each.strangers, each.stranger_people))
    genuine, strangers = _join(own_parts), _join(stranger_parts)
    distances = scorer.measures_distance
    if distances:  # a distance of 0 is a duplicate, or a space with no components
        genuine, strangers = (trials.where(trials.scores < -TINY) for trials in (genuine, strangers))
    has_prior = scorer.prior_threshold(0.01, templates) is not None
    seen = len(set(strangers.people.tolist()))
    seen *= seen >= (_FEWEST_BESIDE_PRIOR if has_prior else scorer.fewest_strangers)

    if seen:
        curve = _stranger_curve(strangers, distances)
        limit = _face_limit(np.concatenate([genuine.residuals, strangers.residuals]))
        if shifted and not has_prior and not len(genuine.scores) and seen < _FEW_PICTURES:
            curve = np.maximum(curve, _without_strangers(scorer, templates, genuine, shifted)[0])
    elif has_prior:
        curve, limit = np.zeros_like(LOG_CHANCES), _face_limit(genuine.residuals) * scorer.strangers_residual
    elif shifted is None:
        curve, limit = np.full_like(LOG_CHANCES, np.inf), np.inf
    else:
        curve, limit = _without_strangers(scorer, templates, genuine, shifted)

    floor, count = np.empty(0), 0 if counter_examples is None else len(counter_examples)
    if counter_examples is not None and count:
        against = _score(scorer, templates, counter_examples, np.arange(count))
        # Those refused as no face need no threshold, and their low scores would only inflate the spread.
        against = against.where(against.residuals <= limit)
        if len(against.scores):
            against = against._replace(compared=against.compared * count / len(against.scores))
            floor = _stranger_curve(against, distances)
    share = scorer.prior_people / (scorer.prior_people + seen) if has_prior else 0.0
    return Calibration(genuine.scores, strangers.scores, curve, floor, share, limit, seen, count)


def _score(
    scorer: Scorer, templates: Templates, features: np.ndarray, people: np.ndarray, *, claimed: bool = False
) -> _Trials:
    """Each picture's score against the closest person or, if `claimed`, against its own."""
    scores, residuals = np.empty((2, len(features)))
    for start in range(0, len(features), BATCH):
        batch = slice(start, start + BATCH)
        found = scorer.compare(features[batch], templates)
        columns = people[batch] if claimed else found.scores.argmax(axis=1)
        scores[batch] = found.scores[np.arange(len(columns)), columns]
        residuals[batch] = found.residuals
    return _Trials(scores, residuals, people, np.full(len(people), templates.people))


def _join(parts: list[_Trials]) -> _Trials:
    return _Trials(*(np.concatenate([np.empty(0), *(part[column] for part in parts)]) for column in range(4)))


def _stranger_curve(trials: _Trials, distances: bool) -> np.ndarray:
    shares = np.minimum(-np.expm1(-np.exp(LOG_CHANCES) * trials.compared.mean()), 0.999)
    curve = predicted_scores(trials.scores, trials.people, shares, distances=distances)
    return curve + 1e-5 * np.abs(curve)  # so that strangers who all scored alike do not pass


def _without_strangers(
    scorer: Scorer, templates: Templates, genuine: _Trials, copies: Shifted
) -> tuple[np.ndarray, float]:
    """The curve and the residual limit of a pixel scorer, from the enrolled pictures alone."""
    # 15% of people's own pictures are refused at the default rate, more at a stricter one, fewer at a looser.
    refused = np.minimum(0.15 * (0.01 / (templates.people * np.exp(LOG_CHANCES))) ** 0.25, 1)
    # Pictures that differ more than a shift makes them differ would let in anybody, so shifts set a bound.
    shifted = _score(scorer, templates, *copies(), claimed=True)
    curve = _SHIFTS_ALLOWED * _quantiles(shifted.scores, refused)
    residual = _SHIFTS_ALLOWED * _quantiles(shifted.residuals, 0.9)
    if len(genuine.scores):
        curve = np.maximum(curve, _quantiles(genuine.scores, refused))
        residual = np.minimum(residual, _quantiles(genuine.residuals, 0.9))
    return np.minimum(curve, -TINY), max(scorer.strangers_residual * float(residual), TINY)


def _face_limit(residuals: np.ndarray) -> float:
    """A margin beyond nearly all held-out faces, wider when they are few."""
    if not len(residuals):
        return float(np.finfo(np.float32).max)
    return max(1.1 * (1 + 2 / len(residuals)) * float(_quantiles(residuals, 0.99)), TINY)


def _quantiles(values: np.ndarray, shares: np.ndarray | float) -> np.ndarray:
    return np.interp(shares, np.linspace(0, 1, len(values)), np.sort(values))
