"""Finding enrolled pictures that look mislabelled, by judging each with a model that never saw it."""

from typing import NamedTuple

import numpy as np

from eigenfaces.models.method import Templates
from eigenfaces.models.recogniser import Recogniser

MOST_PICTURES = 1000
_MOST_EACH, _FOLDS = 100, 5
# A doubt costs the user a look, so another's name needs a strict rate, and one's own only a lax one.
_STRICT_RATE, _LAX_RATE = 0.002, 0.05
# In robust standard deviations below what enrolled pictures usually score.
_OUTLYING = 2.5


class Doubt(NamedTuple):
    person: int
    picture: int  # its index in `templates.crops_of(person)`
    looks_like: int | None  # None if it is like nobody enrolled


def audit(
    recogniser: Recogniser,
    templates: Templates,
    components: int | float | None = None,
    limit: int = MOST_PICTURES,
) -> list[Doubt]:
    """The doubtful pictures, in order. `components` is the setting that the recogniser was fitted with.

    Past about `limit` pictures, a seeded sample of the people is examined, and compared among themselves.
    """
    groups = _sample(templates, limit)
    people = np.concatenate([np.full(len(crops), person) for person, crops in groups.items()])
    pictures = np.concatenate([np.arange(len(crops)) for crops in groups.values()])
    if len(people) < 3:
        return []
    crops = np.concatenate(list(groups.values()))
    features = recogniser.method.describe(crops)
    own, refused, rivals = np.full(len(people), np.nan), np.zeros(len(people), bool), np.full(len(people), -1)
    for fold in range(min(_FOLDS, len(people))):
        asked = np.arange(len(people)) % _FOLDS == fold
        present, labels = np.unique(people[~asked], return_inverse=True)
        cuts = np.flatnonzero(np.diff(labels)) + 1
        method = recogniser.method.fit_like(features[~asked], labels, components)
        rest = Templates.stack(
            method.templates(np.split(features[~asked], cuts)), np.split(crops[~asked], cuts).__getitem__
        )
        judge = Recogniser(method, recogniser.calibration)
        found = method.compare(features[asked], rest)
        strict, lax = (judge.thresholds(rest, rate) for rate in (_STRICT_RATE, _LAX_RATE))
        for index, scores, residual in zip(np.flatnonzero(asked), found.scores, found.residuals, strict=True):
            best, column = scores.argmax(), np.flatnonzero(present == people[index])
            is_face = residual <= recogniser.calibration.residual_limit
            if present[best] != people[index] and scores[best] >= strict[best] and is_face:
                rivals[index] = present[best]
            if len(column) and len(groups[people[index]]) >= 3:  # of two unlike pictures, either may be wrong
                own[index], refused[index] = scores[column[0]], scores[column[0]] < lax[column[0]]
    if len(strangers := recogniser.calibration.strangers):
        refused &= own < np.quantile(strangers, 0.6)
    doubted = (rivals >= 0) | (refused & (own < _lowest_usual(own[~np.isnan(own)])))
    return [
        Doubt(int(people[index]), int(pictures[index]), int(rivals[index]) if rivals[index] >= 0 else None)
        for index in np.flatnonzero(doubted)
    ]


def _sample(templates: Templates, limit: int) -> dict[int, np.ndarray]:
    groups: dict[int, np.ndarray] = {}
    for person in np.random.default_rng(0).permutation(templates.people).tolist():
        groups[person] = templates.crops_of(person)[:_MOST_EACH].copy()
        limit -= len(groups[person])
        if limit <= 0:
            break
    return dict(sorted(groups.items()))


def _lowest_usual(scores: np.ndarray) -> float:
    if not len(scores):
        return -np.inf
    middle = np.median(scores)
    return float(middle - _OUTLYING * 1.48 * np.median(np.abs(scores - middle)))
