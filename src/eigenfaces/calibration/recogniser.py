"""A fitted method with its calibration: everything needed to judge a crop."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from eigenfaces.calibration.thresholds import Calibration
from eigenfaces.linalg.rows import Rows
from eigenfaces.models.method import BATCH, Comparison, Method, Templates
from eigenfaces.models.registry import method_class
from eigenfaces.runtime.threads import Mapper

_METHOD, _CALIBRATION = "method.", "calibration."


class Judgement(NamedTuple):
    """n crops against p people. A face is known as its best-scoring person if it reaches their threshold."""

    scores: np.ndarray  # (n, p); higher is closer
    thresholds: np.ndarray  # (p,)
    residuals: np.ndarray  # (n,)
    is_face: np.ndarray  # (n,) bool


@dataclass(frozen=True, eq=False)
class Recogniser:
    """Holds no people: they are `Templates`, which can grow without a refit."""

    method: Method
    calibration: Calibration

    @property
    def components(self) -> int:
        return self.method.components

    def template(self, crops: np.ndarray) -> np.ndarray:
        """The rows that stand for one person, from all their crops (n, h, w)."""
        return self.method.template(self.method.describe(crops))

    def thresholds(self, templates: Templates, rate: float) -> np.ndarray:
        """The scores (p,) at which `rate` of strangers get any of these people's names."""
        key = (self, rate)
        if key not in templates.derived:
            prior = self.method.prior_threshold(rate, templates)
            thresholds = self.calibration.thresholds(rate, templates.people, prior)
            if (least := self.method.least_thresholds(rate, templates)) is not None:
                thresholds = np.maximum(thresholds, least)
            thresholds.flags.writeable = False
            templates.derived[key] = thresholds
        return templates.derived[key]

    def judge(self, crops: np.ndarray, templates: Templates, rate: float) -> Judgement:
        """Score crops (n, h, w) against everyone."""
        thresholds = self.thresholds(templates, rate)
        if len(crops) > BATCH:
            parts = [
                self.judge(crops[at : at + BATCH], templates, rate) for at in range(0, len(crops), BATCH)
            ]
            scores, _, residuals, faces = map(np.concatenate, zip(*parts, strict=True))
            return Judgement(scores, thresholds, residuals, faces)
        found = self.method.compare(self.method.describe(crops), templates)
        return Judgement(found.scores, thresholds, found.residuals, self.are_faces(found))

    def are_faces(self, found: Comparison) -> np.ndarray:
        """The method's own verdicts (n,), or else whether each residual is within the calibrated limit."""
        return found.residuals <= self.calibration.residual_limit if found.is_face is None else found.is_face

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The whole state, for storing."""
        parts = {_METHOD: self.method.to_arrays(), _CALIBRATION: self.calibration.to_arrays()}
        return {prefix + name: array for prefix, part in parts.items() for name, array in part.items()}

    @classmethod
    def from_arrays(cls, method_name: str, arrays: Mapping[str, np.ndarray]) -> Self:
        """The inverse of `to_arrays`."""

        def part(prefix: str) -> dict[str, np.ndarray]:
            return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}

        return cls(
            method_class(method_name).from_arrays(part(_METHOD)), Calibration.from_arrays(part(_CALIBRATION))
        )


def fit_recogniser(
    method: str,
    crops: Rows,
    labels: np.ndarray,
    *,
    components: int | float | None = None,
    counter_examples: np.ndarray | None = None,
    memory: int | None = None,
    mapper: Mapper = map,
    progress: Callable[[int], None] | None = None,
) -> tuple[Recogniser, list[np.ndarray]]:
    """Fit and calibrate a method on uint8 crops (n, h, w) with ascending labels 0..p−1.

    Returns the recogniser and each person's template rows. `progress(k)` says that k more crops are done.
    """
    from eigenfaces.calibration.fitting import fit_and_calibrate  # recognising alone need not load it

    fitted, calibration, rows = fit_and_calibrate(
        method_class(method),
        crops,
        np.asarray(labels),
        components,
        counter_examples,
        memory,
        mapper,
        progress,
    )
    return Recogniser(fitted, calibration), rows
