"""Calibrating: scoring held-out pictures, to learn what strangers and enrolled people will score."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from eigenfaces.calibration.tails import TINY, predicted_scores
from eigenfaces.calibration.thresholds import LOG_CHANCES, Calibration
from eigenfaces.models.method import BATCH, Method, Templates
from eigenfaces.models.pixels import PixelMethod

# Fewer strangers than this say too little about spread to add anything to a prior.
_FEWEST_BESIDE_PRIOR = 4
# So few single pictures often happen to be less alike than strangers will be.
_FEW_PICTURES = 8
_SHIFTS_ALLOWED = 1.25


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """A gallery, and the features of pictures that neither its method nor its templates have seen."""

    method: Method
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
    method: Method, templates: Templates, rehearsals: Iterable[Rehearsal], counter_examples: np.ndarray | None
) -> Calibration:
    """Calibrate a method whose real gallery is `templates`. Counter-examples are crops to refuse."""
    own_parts, stranger_parts = [], []
    for each in rehearsals:
        own_parts.append(_score(each.method, each.templates, each.genuine, each.genuine_people, claimed=True))
        stranger_parts.append(_score(each.method, each.templates, each.strangers, each.stranger_people))
    genuine, strangers = _join(own_parts), _join(stranger_parts)
    distances = isinstance(method, PixelMethod)
    if distances:  # a distance of 0 is a duplicate, or a space with no components
        genuine, strangers = (trials.where(trials.scores < -TINY) for trials in (genuine, strangers))
    has_prior = method.prior_threshold(0.01, templates) is not None
    seen = len(set(strangers.people.tolist()))
    seen *= seen >= (_FEWEST_BESIDE_PRIOR if has_prior else method.fewest_strangers)

    if seen:
        curve = _stranger_curve(strangers, distances)
        limit = _face_limit(np.concatenate([genuine.residuals, strangers.residuals]))
        if not has_prior and not len(genuine.scores) and seen < _FEW_PICTURES:
            curve = np.maximum(curve, _without_strangers(method, templates, genuine)[0])
    elif has_prior:
        curve, limit = np.zeros_like(LOG_CHANCES), _face_limit(genuine.residuals) * method.strangers_residual
    else:
        curve, limit = _without_strangers(method, templates, genuine)

    floor, count = np.empty(0), 0 if counter_examples is None else len(counter_examples)
    if counter_examples is not None and count:
        against = _score(method, templates, method.describe(counter_examples), np.arange(count))
        # Those refused as no face need no threshold, and their low scores would only inflate the spread.
        against = against.where(against.residuals <= limit)
        if len(against.scores):
            against = against._replace(compared=against.compared * count / len(against.scores))
            floor = _stranger_curve(against, distances)
    share = method.prior_people / (method.prior_people + seen) if has_prior else 0.0
    return Calibration(genuine.scores, strangers.scores, curve, floor, share, limit, seen, count)


def _score(
    method: Method, templates: Templates, features: np.ndarray, people: np.ndarray, *, claimed: bool = False
) -> _Trials:
    """Each picture's score against the closest person or, if `claimed`, against its own."""
    scores, residuals = np.empty((2, len(features)))
    for start in range(0, len(features), BATCH):
        batch = slice(start, start + BATCH)
        found = method.compare(features[batch], templates)
        columns = people[batch] if claimed else found.scores.argmax(axis=1)
        scores[batch] = found.scores[np.arange(len(columns)), columns]
        residuals[batch] = found.residuals
    return _Trials(scores, residuals, people, np.full(len(people), templates.people))


def _join(parts: list[_Trials]) -> _Trials:
    return _Trials(*(np.concatenate([np.empty(0), *(part[column] for part in parts)]) for column in range(4)))


def _shifted_copies(method: Method, templates: Templates) -> _Trials:
    """How people's own pictures score when moved by a twenty-fifth of their size."""
    groups = [templates.crops_of(person)[:20] for person in range(min(templates.people, 10))]
    crops, people = np.concatenate(groups), np.repeat(np.arange(len(groups)), list(map(len, groups)))
    height, width = crops.shape[1:]
    step = max(1, round(min(height, width) / 25))
    padded = np.pad(crops, ((0, 0), (step, step), (step, step)), mode="edge")
    corners = step * np.array([(0, 1), (2, 1), (1, 0), (1, 2)])
    moved = np.concatenate([padded[:, top : top + height, left : left + width] for top, left in corners])
    return _score(method, templates, method.describe(moved), np.tile(people, 4), claimed=True)


def _stranger_curve(trials: _Trials, distances: bool) -> np.ndarray:
    shares = np.minimum(-np.expm1(-np.exp(LOG_CHANCES) * trials.compared.mean()), 0.999)
    curve = predicted_scores(trials.scores, trials.people, shares, distances=distances)
    return curve + 1e-5 * np.abs(curve)  # so that strangers who all scored alike do not pass


def _without_strangers(method: Method, templates: Templates, genuine: _Trials) -> tuple[np.ndarray, float]:
    """The curve and the residual limit of a pixel method, from the enrolled pictures alone."""
    # 15% of people's own pictures are refused at the default rate, more at a stricter one, fewer at a looser.
    refused = np.minimum(0.15 * (0.01 / (templates.people * np.exp(LOG_CHANCES))) ** 0.25, 1)
    # Pictures that differ more than a shift makes them differ would let in anybody, so shifts set a bound.
    shifted = _shifted_copies(method, templates)
    curve = _SHIFTS_ALLOWED * _quantiles(shifted.scores, refused)
    residual = _SHIFTS_ALLOWED * _quantiles(shifted.residuals, 0.9)
    if len(genuine.scores):
        curve = np.maximum(curve, _quantiles(genuine.scores, refused))
        residual = np.minimum(residual, _quantiles(genuine.residuals, 0.9))
    return np.minimum(curve, -TINY), max(method.strangers_residual * float(residual), TINY)


def _face_limit(residuals: np.ndarray) -> float:
    """A margin beyond nearly all held-out faces, wider when they are few."""
    if not len(residuals):
        return float(np.finfo(np.float32).max)
    return max(1.1 * (1 + 2 / len(residuals)) * float(_quantiles(residuals, 0.99)), TINY)


def _quantiles(values: np.ndarray, shares: np.ndarray | float) -> np.ndarray:
    return np.interp(shares, np.linspace(0, 1, len(values)), np.sort(values))
