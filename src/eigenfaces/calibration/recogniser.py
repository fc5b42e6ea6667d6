"""An extractor, a fitted scorer and their calibration: everything needed to judge a face."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from eigenfaces.calibration.decision import Judgement, decide
from eigenfaces.calibration.quality import flaws
from eigenfaces.calibration.thresholds import Calibration
from eigenfaces.features.extractor import Extractor
from eigenfaces.imaging.framing import Framing
from eigenfaces.linalg.rows import Rows
from eigenfaces.methods import method_named
from eigenfaces.models.scorer import BATCH, Scorer, Templates
from eigenfaces.runtime.workers import THREADS, Workers

_SCORER, _CALIBRATION = "scorer.", "calibration."
# A face is learned at this share of the gallery's false-accept rate.
_LEARNING_STRICTNESS = 0.1


@dataclass(frozen=True, eq=False)
class Recogniser:
    """Holds no people: they are `Templates`, which can grow without a refit."""

    extractor: Extractor
    scorer: Scorer
    calibration: Calibration

    @property
    def components(self) -> int:
        return self.scorer.components

    def template(self, features: np.ndarray) -> np.ndarray:
        """The rows that stand for one person, from all their features (n, d)."""
        return self.scorer.template(self.extractor.vectors(features))

    def usual_thresholds(self, templates: Templates, rate: float) -> np.ndarray:
        """The score (p,) that a clear picture needs for each name, if `rate` of strangers may get any."""
        key = (self, rate)
        if key not in templates.derived:
            prior = self.scorer.prior_threshold(rate, templates)
            thresholds = self.calibration.thresholds(rate, templates.people, prior)
            if (least := self.scorer.least_thresholds(rate, templates)) is not None:
                thresholds = np.maximum(thresholds, least)
            templates.derived[key] = thresholds
        return templates.derived[key]

    def thresholds(self, features: np.ndarray, templates: Templates, rate: float) -> np.ndarray:
        """The score (n, p) that each of these faces needs for each name."""
        return np.broadcast_to(self.usual_thresholds(templates, rate), (len(features), templates.people))

    def judge(
        self, features: np.ndarray, templates: Templates, rate: float, widths: Sequence[int | None] = ()
    ) -> Judgement:
        """Score features (n, d) against everyone. `widths` are those of detected faces, in pixels."""
        vectors, limit = self.extractor.vectors(features), self.calibration.residual_limit
        parts = [
            self.scorer.compare(vectors[at : at + BATCH], templates) for at in range(0, len(vectors), BATCH)
        ]
        return Judgement(
            np.concatenate([part.scores for part in parts]),
            self.thresholds(features, templates, rate),
            np.concatenate([part.residuals for part in parts]),
            np.concatenate(
                [part.residuals <= limit if part.is_face is None else part.is_face for part in parts]
            ),
            flaws(self.extractor, features, widths),
        )

    def nearly_certain(
        self, features: np.ndarray, templates: Templates, rate: float, widths: Sequence[int | None] = ()
    ) -> list[int | None]:
        """For each face, the person whom it shows surely enough to be learned from, or None."""
        judgement = self.judge(features, templates, rate * _LEARNING_STRICTNESS, widths)
        alone = (judgement.scores >= judgement.thresholds).sum(axis=1) == 1
        return [
            decision.person if decision.is_known and is_alone else None
            for decision, is_alone in zip(decide(judgement), alone, strict=True)
        ]

    def look_alikes(self, templates: Templates, people: Sequence[int]) -> list[tuple[int, int]]:
        """The pairs of one of `people` and anybody else who look like one person."""
        pairs = set()
        for person in people:
            scores = self.scorer.compare(templates.vectors_of(person)[:8], templates).scores.mean(axis=0)
            alike = np.flatnonzero(scores >= self.usual_thresholds(templates, 1e-4)).tolist()
            pairs |= {(min(person, other), max(person, other)) for other in alike if other != person}
        return sorted(pairs)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The fitted state, for storing."""
        parts = {_SCORER: self.scorer.to_arrays(), _CALIBRATION: self.calibration.to_arrays()}
        return {prefix + name: array for prefix, part in parts.items() for name, array in part.items()}

    @classmethod
    def from_arrays(cls, method: str, extractor: Extractor, arrays: Mapping[str, np.ndarray]) -> Self:
        """The inverse of `to_arrays`."""

        def part(prefix: str) -> dict[str, np.ndarray]:
            return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}

        scorer = method_named(method).scorer_class().from_arrays(part(_SCORER))
        return cls(extractor, scorer, Calibration.from_arrays(part(_CALIBRATION)))


def fit_recogniser(
    method: str,
    extractor: Extractor,
    features: Rows,
    labels: np.ndarray,
    *,
    crops: Rows | None = None,
    framing: Framing | None = None,
    components: int | float | None = None,
    counter_examples: np.ndarray | None = None,
    memory: int | None = None,
    workers: Workers = THREADS,
    progress: Callable[[int], None] | None = None,
) -> tuple[Recogniser, list[np.ndarray]]:
    """Fit and calibrate a method on features (n, d) with ascending labels 0..p−1.

    `crops` (n, h, w) are what the features describe, if the extractor reads crops, and `framing` is how those
    were cut. `counter_examples` are features that must get no name. `progress(k)` says that k more pictures
    are done. Returns the recogniser and each person's template rows.
    """
    from eigenfaces.calibration.fitting import fit_and_calibrate  # recognising alone need not load it

    scorer, calibration, rows = fit_and_calibrate(
        method_named(method).scorer_class(),
        extractor,
        features,
        np.asarray(labels),
        crops,
        components,
        counter_examples,
        memory,
        workers,
        progress,
    )
    return Recogniser(extractor, scorer, calibration), rows
