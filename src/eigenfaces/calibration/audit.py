"""Finding enrolled pictures that look mislabelled, by judging each with a model that never saw it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from eigenfaces.calibration.recogniser import Recogniser
from eigenfaces.models.method import Templates
from eigenfaces.sampling import by_label

MOST_PICTURES = 1000
_MOST_EACH, _FOLDS = 100, 5
# A doubt costs the user a look, so another's name needs a strict rate, and one's own only a lax one.
_STRICT_RATE, _LAX_RATE = 0.005, 0.05
# An intruder scores no better than this share of pictures do against people whom they do not show.
_STRANGER_SHARE, _FEWEST_OTHERS = 0.95, 20
# In robust standard deviations below what enrolled pictures usually score.
_OUTLYING = 1.8


class Doubt(NamedTuple):
    person: int
    picture: int  # its index in `templates.crops_of(person)`
    looks_like: int | None  # None if it is like nobody enrolled


class _Verdict(NamedTuple):
    rival: int | None = None  # somebody else whom the picture is known as
    own: float | None = None  # its score against its own person, if they have other pictures
    strange: bool = False  # whether a stranger could well score that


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
    verdicts = [_Verdict()] * len(people)
    for fold in range(min(_FOLDS, len(people))):
        asked = np.arange(len(people)) % _FOLDS == fold
        judged = _judge_unseen(recogniser, components, crops, features, people, asked)
        for index, verdict in zip(np.flatnonzero(asked), judged, strict=True):
            verdicts[index] = verdict
    lowest = _lowest_usual([verdict.own for verdict in verdicts if verdict.own is not None])
    return [
        Doubt(person, picture, rival)
        for person, picture, (rival, own, strange) in zip(
            people.tolist(), pictures.tolist(), verdicts, strict=True
        )
        # Of two unlike pictures either may be wrong, so an outlier needs three.
        if rival is not None or (strange and own is not None and own < lowest and len(groups[person]) >= 3)
    ]


def _judge_unseen(
    recogniser: Recogniser,
    components: int | float | None,
    crops: np.ndarray,
    features: np.ndarray,
    people: np.ndarray,
    asked: np.ndarray,
) -> Iterator[_Verdict]:
    """Judge the `asked` pictures in a gallery made of the others."""
    present, labels = np.unique(people[~asked], return_inverse=True)
    method = recogniser.method.fit_like(features[~asked], labels, components)
    rows = method.templates(by_label(features[~asked], labels))
    rest = Templates.stack(rows, by_label(crops[~asked], labels).__getitem__)
    judge = Recogniser(method, recogniser.calibration)
    strict, lax = (judge.thresholds(rest, rate) for rate in (_STRICT_RATE, _LAX_RATE))
    found = method.compare(features[asked], rest)
    is_own = people[asked, None] == present
    others = found.scores[~is_own]
    if len(others) >= _FEWEST_OTHERS:
        stranger_level = float(np.quantile(others, _STRANGER_SHARE))
    else:  # only a prior knows what strangers score
        stranger_level = np.inf if recogniser.calibration.prior_share else -np.inf
    for scores, mine, is_face in zip(found.scores, is_own, judge.are_faces(found), strict=True):
        best = scores.argmax()
        rival = int(present[best]) if is_face and not mine[best] and scores[best] >= strict[best] else None
        if mine.any():
            own = float(scores[mine][0])
            yield _Verdict(rival, own, own < min(lax[mine][0], stranger_level))
        else:
            yield _Verdict(rival)


def _sample(templates: Templates, limit: int) -> dict[int, np.ndarray]:
    groups: dict[int, np.ndarray] = {}
    for person in np.random.default_rng(0).permutation(templates.people).tolist():
        groups[person] = templates.crops_of(person)[:_MOST_EACH].copy()
        limit -= len(groups[person])
        if limit <= 0:
            break
    return dict(sorted(groups.items()))


def _lowest_usual(scores: list[float]) -> float:
    if not scores:
        return -np.inf
    middle = np.median(scores)
    return float(middle - _OUTLYING * 1.48 * np.median(np.abs(np.subtract(scores, middle))))
