"""The one rule that turns scores into answers."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

# Why a face got its answer. "poor": too poor to judge. "rival": somebody other than the claimed person is
# nearer. "taken": a better face in the same photo has the name.
Cause = Literal["known", "not a face", "poor", "rival", "below", "taken"]

# A photo's second face of one person must pass at this share of the false-accept rate.
SECOND_FACE_STRICTNESS = 0.01


class Judgement(NamedTuple):
    """n faces against p people."""

    scores: np.ndarray  # (n, p); higher is closer
    thresholds: np.ndarray  # (n, p); infinite where no score could be trusted
    residuals: np.ndarray  # (n,) distances from the scorer's subspace
    is_face: np.ndarray  # (n,) bool
    flaws: Sequence[str | None]  # (n,) why a face is too poor to judge, in words

    def of(self, faces: slice) -> "Judgement":
        return Judgement._make(column[faces] for column in self)


class Decision(NamedTuple):
    outcome: Literal["known", "unknown", "not_a_face"]
    cause: Cause
    person: int  # whom the answer is about: the one claimed, or else the nearest
    nearest: int

    @property
    def is_known(self) -> bool:
        return self.outcome == "known"


def decide(
    judgement: Judgement,
    *,
    detected: Sequence[bool] | None = None,
    claim: int | None = None,
    second_face_thresholds: np.ndarray | None = None,
) -> list[Decision]:
    """A face is known as its nearest person if it is good enough to judge and reaches their threshold.

    `detected` (n,) marks the faces that a detector vouches for. With `claim`, only that person can be named.
    `second_face_thresholds` (n, p) says that the faces share one photo. A name then goes to its best face
    alone, and to any other that reaches these stricter thresholds, as in a mirror or a collage.
    """
    decisions = []
    for face, nearest in enumerate(judgement.scores.argmax(axis=1).tolist()):
        person = nearest if claim is None else claim
        passes = judgement.scores[face, person] >= judgement.thresholds[face, person]
        cause: Cause = "rival" if person != nearest else "known" if passes else "below"
        # Small or grainy faces fail the face test. That costs them a name, but they are still faces.
        if not (judgement.is_face[face] or (detected and detected[face])):
            decisions.append(Decision("not_a_face", "not a face", person, nearest))
        elif judgement.flaws[face] or not judgement.is_face[face]:
            decisions.append(Decision("unknown", "poor", person, nearest))
        else:
            decisions.append(Decision("known" if cause == "known" else "unknown", cause, person, nearest))
    if second_face_thresholds is None:
        return decisions
    return _each_name_once(decisions, judgement.scores, second_face_thresholds)


def _each_name_once(decisions: list[Decision], scores: np.ndarray, strict: np.ndarray) -> list[Decision]:
    named: set[int] = set()
    for face in np.argsort(-scores.max(axis=1), kind="stable").tolist():
        decision = decisions[face]
        if not decision.is_known:
            continue
        if decision.person in named and scores[face, decision.person] < strict[face, decision.person]:
            decisions[face] = decision._replace(outcome="unknown", cause="taken")
        named.add(decision.person)
    return decisions
