"""Finding enrolled pictures that look mislabelled, by judging each with a model that never saw it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from eigenfaces.calibration.decision import decide
from eigenfaces.calibration.recogniser import Recogniser
from eigenfaces.models.scorer import Templates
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
    picture: int  # its index in `features_of(person)`
    looks_like: int | None  # None if it is like nobody enrolled


class _Verdict(NamedTuple):
    rival: int | None = None  # somebody else whom the picture is known as
    own: float | None = None  # its score against its own person, if they have other pictures
    strange: bool = False  # whether a stranger could well score that


def audit(
    recogniser: Recogniser,
    templates: Templates,
    features_of: Callable[[int], np.ndarray],
    components: int | float | None = None,
    limit: int = MOST_PICTURES,
) -> list[Doubt]:
    """The doubtful pictures, in order. `components` is the setting that the recogniser was fitted with.

    Past about `limit` pictures, a seeded sample of the people is examined, and compared among themselves.
    """
    groups = _sample(templates.people, features_of, limit)
    people = np.concatenate([np.full(len(crops), person) for person, crops in groups.items()])
    pictures = np.concatenate([np.arange(len(crops)) for crops in groups.values()])
    if len(people) < 3:
        return []
    features = np.concatenate(list(groups.values()))
    verdicts = [_Verdict()] * len(people)
    for fold in range(min(_FOLDS, len(people))):
        asked = np.arange(len(people)) % _FOLDS == fold
        judged = _judge_unseen(recogniser, components, features, people, asked)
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
    features: np.ndarray,
    people: np.ndarray,
    asked: np.ndarray,
) -> Iterator[_Verdict]:
    """Judge the `asked` pictures in a gallery made of the others."""
    present, labels = np.unique(people[~asked], return_inverse=True)
    vectors = recogniser.extractor.vectors(features[~asked])
    judge = replace(recogniser, scorer=recogniser.scorer.fit_like(vectors, labels, components))
    groups = by_label(vectors, labels)
    rest = Templates.stack(judge.scorer.templates(groups), groups.__getitem__)
    found = judge.judge(features[asked], rest, _STRICT_RATE)
    lax_thresholds = judge.thresholds(features[asked], rest, _LAX_RATE)
    is_own = people[asked, None] == present
    others = found.scores[~is_own]
    if len(others) >= _FEWEST_OTHERS:
        stranger_level = float(np.quantile(others, _STRANGER_SHARE))
    else:  # only a prior knows what strangers score
        stranger_level = np.inf if recogniser.calibration.prior_share else -np.inf
    for scores, mine, lax, decision in zip(found.scores, is_own, lax_thresholds, decide(found), strict=True):
        rival = int(present[decision.person]) if decision.is_known and not mine[decision.person] else None
        if mine.any():
            own = float(scores[mine][0])
            yield _Verdict(rival, own, own < min(lax[mine][0], stranger_level))
        else:
            yield _Verdict(rival)


def _sample(people: int, features_of: Callable[[int], np.ndarray], limit: int) -> dict[int, np.ndarray]:
    groups: dict[int, np.ndarray] = {}
    for person in np.random.default_rng(0).permutation(people).tolist():
        groups[person] = features_of(person)[:_MOST_EACH].copy()
        limit -= len(groups[person])
        if limit <= 0:
            break
    return dict(sorted(groups.items()))


def _lowest_usual(scores: list[float]) -> float:
    if not scores:
        return -np.inf
    middle = np.median(scores)
    return float(middle - _OUTLYING * 1.48 * np.median(np.abs(np.subtract(scores, middle))))
