"""What an evaluation found."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from eigenfaces.evaluation.metrics import Estimate, Roc
from eigenfaces.recognition.match import Outcome
from eigenfaces.recognition.settings import Settings
from eigenfaces.sources.inputs import Failure


class Sample(NamedTuple):
    """A picture, whose it is, and its crop: uint8 (h, w), or None for no face and for a vector."""

    file: str
    label: str | None
    crop: np.ndarray | None


@dataclass(frozen=True)
class Trial:
    """One probe's answer. In a pair, the first picture is enrolled alone and the second is the probe."""

    probe: Sample = field(repr=False)
    fold: int  # from 1
    is_stranger: bool  # the right answer is no name
    outcome: Outcome
    nearest: str | None = None
    score: float | None = None
    threshold: float | None = None
    rank: int | None = None  # the place of the probe's own person, from 1
    reference: Sample | None = field(default=None, repr=False)  # an enrolled picture of `nearest`
    repeat: int = 1

    @property
    def is_nearest_right(self) -> bool:
        return not self.is_stranger and self.nearest == self.probe.label

    @property
    def is_right(self) -> bool:
        return (
            self.outcome != "known" if self.is_stranger else self.outcome == "known" and self.is_nearest_right
        )

    def to_json(self) -> dict[str, Any]:
        fields = ("fold", "is_stranger", "outcome", "nearest", "score", "threshold", "rank", "is_right")
        return (
            {"file": self.probe.file, "label": self.probe.label}
            | {name: getattr(self, name) for name in fields}
            | {"reference": self.reference.file if self.reference else None, "repeat": self.repeat}
        )


class Confusion(NamedTuple):
    """How many pictures of `label` were nearest to somebody else, and how many of those got that name."""

    label: str
    nearest: str
    pictures: int
    named: int


class Duplicate(NamedTuple):
    """A probe that is also on the other side of the split: the same crop if `exact`, or else nearly so."""

    probe: str
    enrolled: str
    exact: bool


@dataclass(frozen=True, eq=False)
class Result:
    """One method with one count of components, over all folds and repeats."""

    method: str
    components: int | float | None  # as asked for
    components_used: int  # the most that any fold had
    figures: dict[str, Estimate]  # those that the protocol can measure; `Evaluation.titles` explains them
    ranks: np.ndarray = field(repr=False)  # [n - 1] is the share right within n candidates; empty for pairs
    roc: Roc | None = field(repr=False)  # None unless there are both genuine and impostor scores
    genuine: np.ndarray = field(repr=False)  # probes against their own person; −inf without a face
    impostor: np.ndarray = field(repr=False)  # probes and strangers against other people
    trials: tuple[Trial, ...] = field(repr=False)
    features: str | None = None
    first: int | None = None  # pictures enrolled for each person, where several counts were tried
    promised_rate: float | None = None  # None if some fold had too few people to promise one

    @property
    def method_title(self) -> str:
        return Settings(self.method, self.features).title

    @property
    def title(self) -> str:
        swept = {"k": self.components, "first": self.first}
        return " ".join([self.method_title, *(f"{key}={value}" for key, value in swept.items() if value)])

    def confusions(self) -> list[Confusion]:
        """Who was taken for whom, commonest first. Strangers count only where they got a name."""
        pictures: Counter[tuple[str, str]] = Counter()
        named: Counter[tuple[str, str]] = Counter()
        for trial in self.trials:
            if trial.nearest and not (trial.is_right or trial.is_nearest_right):
                pair = trial.probe.label or "(stranger)", trial.nearest
                pictures[pair] += 1
                named[pair] += trial.outcome == "known"
        found = [Confusion(*pair, count, named[pair]) for pair, count in pictures.items()]
        return sorted(found, key=lambda confusion: (-confusion.pictures, -confusion.named))

    def mistakes(self) -> list[Trial]:
        """Wrong answers, worst first: wrong names, then refusals, each by its distance from the threshold."""

        def badness(trial: Trial) -> tuple[bool, float]:
            if trial.score is None or trial.threshold is None:
                return False, -1.0
            return trial.outcome == "known", abs(trial.score - trial.threshold)

        return sorted((trial for trial in self.trials if not trial.is_right), key=badness, reverse=True)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """One protocol, and a result for each method and count of components."""

    protocol: str  # in a sentence
    framing: str  # how pictures became crops
    false_accept_rate: float | None  # None unless every result promises it
    results: tuple[Result, ...]
    titles: dict[str, str]  # a heading for each key of `Result.figures`, in order
    duplicates: tuple[Duplicate, ...]
    failures: tuple[Failure, ...]  # files that could not be read or enrolled
    notes: tuple[str, ...]  # what a reader of the figures should know

    @property
    def is_repeated(self) -> bool:
        return self.results[0].trials[-1].repeat > 1
