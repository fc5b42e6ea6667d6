"""Scoring held-out pictures, to learn what strangers and enrolled people will score."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from eigenfaces.calibration.tails import TINY, robust_spread
from eigenfaces.models.scorer import BATCH, Scorer, Templates

# In robust standard deviations above the strangers' median: where a whole person is taken to be enrolled
# twice, and one picture to be mislabelled.
_TWICE_ENROLLED, _MISLABELLED = 0.5, 4
# Fewer people show no usual score to stand out from.
_FEWEST_FOR_OUTLIERS = 5


class HeldOut(NamedTuple):
    """Vectors that neither a fold's scorer nor its templates have seen."""

    vectors: np.ndarray  # (n, d)
    people: np.ndarray  # (n,) whom each shows
    lengths: np.ndarray  # (n,) of the vectors before any condensing

    @classmethod
    def of(cls, vectors: np.ndarray, people: np.ndarray) -> Self:
        return cls(vectors, people, np.linalg.norm(vectors, axis=1))


class ValidationFold(NamedTuple):
    scorer: Scorer
    templates: Templates
    genuine: HeldOut  # their people are indices into `templates`
    strangers: HeldOut  # their people are only told apart


class Trials(NamedTuple):
    """Held-out pictures, each scored against one person."""

    scores: np.ndarray
    residuals: np.ndarray
    misfits: np.ndarray
    people: np.ndarray  # whom each picture shows
    against: np.ndarray  # whom each was scored against
    compared: np.ndarray  # how many people each was compared with

    def where(self, wanted: np.ndarray) -> "Trials":
        return Trials(*(column[wanted] for column in self))

    @property
    def people_count(self) -> int:
        return len(set(self.people.tolist()))


def score(scorer: Scorer, templates: Templates, pictures: HeldOut, *, claimed: bool = False) -> Trials:
    """Each picture's score against the closest person or, if `claimed`, against its own."""
    scores, residuals, against = np.empty((3, len(pictures.vectors)))
    for start in range(0, len(scores), BATCH):
        batch = slice(start, start + BATCH)
        found = scorer.compare(pictures.vectors[batch], templates)
        columns = pictures.people[batch] if claimed else found.scores.argmax(axis=1)
        scores[batch] = found.scores[np.arange(len(columns)), columns]
        residuals[batch], against[batch] = found.residuals, columns
    misfits = scorer.misfits(scores, residuals, pictures.lengths)
    return Trials(
        scores, residuals, misfits, pictures.people, against, np.full(len(scores), templates.people)
    )


def run_folds(scorer: Scorer, folds: Iterable[ValidationFold]) -> tuple[Trials, Trials]:
    """The trials of enrolled people's own pictures, and of strangers."""
    own, others = [], []
    for fold in folds:
        own.append(score(fold.scorer, fold.templates, fold.genuine, claimed=True))
        others.append(score(fold.scorer, fold.templates, fold.strangers))
    # A distance of 0 is a duplicate, or a space with no components.
    genuine, strangers = (
        each.where(scorer.distances(each.scores) > TINY) for each in map(_join, (own, others))
    )
    usual = np.quantile(genuine.scores, 0.25) if len(genuine.scores) else -np.inf
    return genuine, strangers.where(
        true_strangers(strangers.scores, strangers.people, strangers.against, usual)
    )


def true_strangers(
    scores: np.ndarray, people: np.ndarray, nearest: np.ndarray, least_genuine: float
) -> np.ndarray:
    """Which (n,) of held-out people's best scores are no sign of a second name or a wrong label.

    Those would raise everybody's threshold. They stand above the rest and reach `least_genuine`; and somebody
    with a second name is mostly `nearest` to one person.
    """
    names = np.unique(people)
    if len(names) < _FEWEST_FOR_OUTLIERS:
        return np.ones(len(scores), bool)
    middle, spread = np.median(scores), robust_spread(scores)
    high = max(middle + _TWICE_ENROLLED * spread, least_genuine)
    twice = []
    for name in np.unique(people[scores > high]):
        own = people == name
        votes = np.unique(nearest[own & (scores > high)], return_counts=True)[1].max()
        if votes > max(1, own.sum() / 2):
            twice.append(name)
    return ~np.isin(people, twice) & (scores <= max(middle + _MISLABELLED * spread, least_genuine))


def _join(parts: list[Trials]) -> Trials:
    columns = range(len(Trials._fields))
    return Trials(*(np.concatenate([np.empty(0), *(part[column] for part in parts)]) for column in columns))
