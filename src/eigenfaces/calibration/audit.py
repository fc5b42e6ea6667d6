"""Finding enrolled pictures that look mislabelled, by judging each with a model that never saw it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from eigenfaces.calibration.decision import decide
from eigenfaces.calibration.recogniser import Recogniser
from eigenfaces.calibration.tails import robust_spread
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
    other: float | None = None  # its best score against anybody else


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
    places = [(person, picture) for person, own in groups.items() for picture in range(len(own))]
    verdicts = _verdicts(recogniser, groups, components)
    lowest = _lowest_usual([verdict.own for verdict in verdicts if verdict.own is not None])
    return [
        Doubt(person, picture, rival)
        for (person, picture), (rival, own, strange, _) in zip(places, verdicts, strict=True)
        # Of two unlike pictures either may be wrong, so an outlier needs three.
        if rival is not None or (strange and own is not None and own < lowest and len(groups[person]) >= 3)
    ]


def held_out_scores(
    recogniser: Recogniser,
    templates: Templates,
    features_of: Callable[[int], np.ndarray],
    components: int | float | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """What unseen pictures score against their own person, and against the best other."""
    calibration = recogniser.calibration
    if calibration.source != "model" and len(calibration.genuine) + len(calibration.strangers):
        return calibration.genuine, calibration.strangers
    verdicts = _verdicts(recogniser, _sample(templates.people, features_of, MOST_PICTURES), components)
    own = [verdict.own for verdict in verdicts if verdict.own is not None]
    return np.array(own), np.array([verdict.other for verdict in verdicts if verdict.other is not None])


def _verdicts(
    recogniser: Recogniser, groups: dict[int, np.ndarray], components: int | float | None
) -> list[_Verdict]:
    """A verdict for each picture of each group, in order."""
    people = np.repeat(list(groups), [len(own) for own in groups.values()])
    features, verdicts = np.concatenate(list(groups.values())), [_Verdict()] * len(people)
    if len(people) < 3:
        return verdicts
    for fold in range(min(_FOLDS, len(people))):
        asked = np.arange(len(people)) % _FOLDS == fold
        judged = _judge_unseen(recogniser, components, features, people, asked)
        for index, verdict in zip(np.flatnonzero(asked), judged, strict=True):
            verdicts[index] = verdict
    return verdicts


def _judge_unseen(
    recogniser: Recogniser,
    components: int | float | None,
    features: np.ndarray,
    people: np.ndarray,
    asked: np.ndarray,
) -> Iterator[_Verdict]:
    """Judge the `asked` pictures in a gallery made of the others."""
    present, labels = np.unique(people[~asked], return_inverse=True)
    vectors = recogniser.scorer.input_of(recogniser.extractor, features[~asked])
    judge = replace(recogniser, scorer=recogniser.scorer.fit_like(vectors, labels, components))
    groups = by_label(vectors, labels)
    rest = Templates.stack(judge.scorer.templates(groups), groups.__getitem__)
    found = judge.judge(features[asked], rest, _STRICT_RATE)
    lax_thresholds = judge.thresholds(features[asked], rest, _LAX_RATE)
    is_own = people[asked, None] == present
    others = found.scores[~is_own]
    if len(others) >= _FEWEST_OTHERS:
        stranger_level = float(np.quantile(others, _STRANGER_SHARE))
    else:  # only the stranger model knows what they score
        stranger_level = np.inf if recogniser.calibration.source == "model" else -np.inf
    for scores, mine, lax, decision in zip(found.scores, is_own, lax_thresholds, decide(found), strict=True):
        rival = int(present[decision.person]) if decision.is_known and not mine[decision.person] else None
        own = float(scores[mine][0]) if mine.any() else None
        is_strange = own is not None and own < min(lax[mine][0], stranger_level)
        yield _Verdict(rival, own, is_strange, None if mine.all() else float(scores[~mine].max()))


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

    return float(np.median(scores) - _OUTLYING * robust_spread(np.array(scores)))
