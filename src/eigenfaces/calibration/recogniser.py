"""An extractor, a fitted scorer and their calibration: everything needed to judge a face."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from eigenfaces.calibration.decision import Judgement, decide
from eigenfaces.calibration.look_alikes import look_alikes
from eigenfaces.calibration.quality import flaws
from eigenfaces.calibration.strangers import stranger_model
from eigenfaces.calibration.thresholds import Calibration
from eigenfaces.features.extractor import Extractor
from eigenfaces.features.local import LocalFeatures
from eigenfaces.features.registry import likeness_extractor
from eigenfaces.imaging.framing import Framing
from eigenfaces.linalg.rows import Rows
from eigenfaces.methods import method_named
from eigenfaces.models.scorer import BATCH, Scorer, Templates
from eigenfaces.runtime.workers import THREADS, Workers
from eigenfaces.sampling import thinned

_SCORER, _CALIBRATION = "scorer.", "calibration."
# A face is learned at this share of the gallery's false-accept rate.
_LEARNING_STRICTNESS = 0.1
# A second opinion rests on at most so many pictures of each person.
_OPINION_PICTURES = 16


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
        return self.scorer.template(self.scorer.input_of(self.extractor, features))

    @property
    def residual_limit(self) -> float:
        """A vector with a larger residual is not a face. Infinite where the residual does not decide that."""
        return self.calibration.residual_limit

    def usual_thresholds(self, templates: Templates, rate: float) -> np.ndarray:
        """The score (p,) that a clear picture needs for each name, if `rate` of strangers may get any."""
        return self._own_thresholds(None, templates, rate)[0]

    def thresholds(self, features: np.ndarray, templates: Templates, rate: float) -> np.ndarray:
        """The score (n, p) that each of these faces needs for each name."""
        if self.calibration.source == "second opinion":
            return self.judge(features, templates, rate).thresholds
        return self._own_thresholds(self.extractor.vectors(features), templates, rate)

    def judge(
        self, features: np.ndarray, templates: Templates, rate: float, widths: Sequence[int | None] = ()
    ) -> Judgement:
        """Score features (n, d) against everyone. `widths` are those of detected faces, in pixels."""
        vectors = self.extractor.vectors(features)
        parts = [
            self.scorer.compare(vectors[at : at + BATCH], templates) for at in range(0, len(vectors), BATCH)
        ]
        residuals = np.concatenate([part.residuals for part in parts])
        judgement = Judgement(
            np.concatenate([part.scores for part in parts]),
            self._own_thresholds(vectors, templates, rate),
            residuals,
            residuals <= self.calibration.residual_limit,
            flaws(self.extractor, features, widths),
        )
        if self.calibration.source == "second opinion":
            return self._with_second_opinion(judgement, features, templates, rate)
        return judgement

    def nearly_certain(
        self, features: np.ndarray, templates: Templates, rate: float, widths: Sequence[int | None] = ()
    ) -> list[int | None]:
        """For each face, the person whom it shows surely enough to be learned from, or None."""
        strictness = _LEARNING_STRICTNESS if self.calibration.is_promised else 1
        judgement = self.judge(features, templates, rate * strictness, widths)
        lengths = np.linalg.norm(self.extractor.vectors(features), axis=1)
        misfits = self.scorer.misfits(judgement.scores.max(axis=1), judgement.residuals, lengths)
        is_alone = (judgement.scores >= judgement.thresholds).sum(axis=1) == 1
        are_sure = is_alone & (misfits <= self.calibration.misfit_limit)
        return [
            decision.person if decision.is_known and is_sure else None
            for decision, is_sure in zip(decide(judgement), are_sure, strict=True)
        ]

    def look_alikes(self, templates: Templates, people: Sequence[int]) -> list[tuple[int, int]]:
        """The pairs of one of `people` and anybody else who look like one person."""
        if self.calibration.source == "second opinion":
            return look_alikes(*self._second_opinion(templates), people)
        return look_alikes(self, templates, people)

    def cosine_gallery(self, people: list[np.ndarray]) -> tuple["Recogniser", Templates]:
        """`deep` for deep features and otherwise `local`, fitted to each person's vectors."""
        extractor = likeness_extractor(self.extractor)
        labels = np.repeat(np.arange(len(people)), [len(own) for own in people])
        scorer = method_named(extractor.name).scorer_class().fit(np.concatenate(people), labels)
        calibration = Calibration("model", residual_limit=scorer.residual_limit or np.inf)
        templates = Templates.stack(scorer.templates(people), people.__getitem__)
        return Recogniser(extractor, scorer, calibration), templates

    def _own_thresholds(self, vectors: np.ndarray | None, templates: Templates, rate: float) -> np.ndarray:
        """Thresholds (n, p) before any second opinion. Without vectors, those (1, p) of a clear picture."""
        calibration, scorer = self.calibration, self.scorer
        least = calibration.threshold(rate, templates.people)
        if calibration.source == "model":
            predicted = stranger_model(self.extractor.name).thresholds(scorer, templates, rate, vectors)
            return np.maximum(calibration.model_factor * predicted, least)
        return np.full((1 if vectors is None else len(vectors), templates.people), least)

    def _with_second_opinion(
        self, judgement: Judgement, features: np.ndarray, templates: Templates, rate: float
    ) -> Judgement:
        """A classical method's judgement, with a threshold out of reach wherever `deep` or `local` refuses.

        The threshold then lies as far past the score as the cosine fell short, so a near miss still shows.
        """
        recogniser, own_templates = self._second_opinion(templates)
        opinion = recogniser.judge(self._for_opinion(features), own_templates, rate)
        shortfalls = opinion.thresholds - opinion.scores
        raised = judgement.scores + shortfalls * np.abs(judgement.thresholds)
        thresholds = np.where(shortfalls > 0, np.maximum(judgement.thresholds, raised), judgement.thresholds)
        # A space of so few people knows only them, so its residual would call every stranger no face.
        return judgement._replace(thresholds=thresholds, is_face=opinion.is_face)

    def _second_opinion(self, templates: Templates) -> tuple["Recogniser", Templates]:
        if self not in templates.derived:
            people = (
                thinned(templates.vectors_of(each), _OPINION_PICTURES) for each in range(templates.people)
            )
            templates.derived[self] = self.cosine_gallery(list(map(self._for_opinion, people)))
        return templates.derived[self]

    def _for_opinion(self, features: np.ndarray) -> np.ndarray:
        if not self.extractor.is_pixels:
            return features
        return LocalFeatures().describe(features.reshape(len(features), self.calibration.crop_height, -1))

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
    from eigenfaces.calibration.fitting import Task, fit_and_calibrate  # recognising alone need not load it

    kind, are_faces = method_named(method).scorer_class(), bool(framing and framing.landmarks)
    task = Task(
        kind, extractor, features, np.asarray(labels), crops, are_faces, components, counter_examples, memory
    )
    scorer, calibration, rows = fit_and_calibrate(task, workers, progress)
    return Recogniser(extractor, scorer, calibration), rows
