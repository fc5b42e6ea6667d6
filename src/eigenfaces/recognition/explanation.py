"""Why a face got its answer: the evidence behind a match, as plain data."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from eigenfaces.recognition.match import Match


@dataclass(frozen=True, eq=False)
class Neighbour:
    """An enrolled person near the face, and one of their pictures."""

    name: str
    score: float
    threshold: float  # for this face; infinite where no score could be trusted
    crop: np.ndarray = field(repr=False)
    seen: np.ndarray = field(repr=False)  # the picture as the method sees it, grey or RGB


@dataclass(frozen=True, eq=False)
class Explanation:
    """One face's answer and its evidence. Where no face was found, the fields after `picture_size` are empty.

    `crop`, `reconstruction`, `residual` and `regions` all have the crop's shape (h, w).
    """

    match: Match
    reason: str  # what decided, in words
    method: str
    picture: np.ndarray | None = field(default=None, repr=False)  # the whole picture, grey and reduced
    picture_size: tuple[int, int] = (0, 0)  # its full width and height, which `match.box` refers to
    features: str | None = None
    subject: str | None = None  # whom the evidence is about: the person asked for, or else the nearest
    score_meaning: str = ""
    neighbours: tuple[Neighbour, ...] = ()  # best first, with their most alike picture; the subject is one
    alike: tuple[Neighbour, ...] = ()  # the subject's most alike pictures, each scored as if enrolled alone
    usual_threshold: float | None = None  # what a clear picture needs for the subject's name
    residual_limit: float | None = None  # the most that `match.residual` may be, where that is tested
    residual_from: str = ""  # what `match.residual` is a distance from
    seen: np.ndarray | None = field(default=None, repr=False)  # the face as the method sees it, grey or RGB
    seen_as: str = ""  # what is compared of it
    weights: np.ndarray | None = field(default=None, repr=False)  # (k,) in the method's subspace
    coefficients: np.ndarray | None = field(default=None, repr=False)  # x̂ = A⁺(v − ū), for `subspaces`
    picture_ids: tuple[int, ...] = ()  # the subject's pictures, which the coefficients belong to
    # In grey levels. Unless `rebuilt_from` says how it was made, it is the subject's mean crop, for the eye.
    reconstruction: np.ndarray | None = field(default=None, repr=False)
    rebuilt_from: str | None = None
    # Gives `regions` and `support`. That may run a network fifty times, so it waits until they are asked for.
    measure_regions: Callable[[], tuple[np.ndarray, np.ndarray]] | None = field(default=None, repr=False)

    @property
    def crop(self) -> np.ndarray | None:
        return self.match.crop

    @property
    def residual(self) -> np.ndarray | None:
        """The crop minus its reconstruction."""
        if self.crop is None or self.reconstruction is None:
            return None
        return self.crop - self.reconstruction

    @property
    def regions(self) -> np.ndarray | None:
        """Each pixel's part in the score. Higher speaks for the subject."""
        return self._regions[0]

    @property
    def support(self) -> np.ndarray | None:
        """The regions over `seen`, above 0 where they speak for the subject and below where against."""
        return self._regions[1]

    @property
    def verdict(self) -> str:
        """The answer in a few words."""
        if self.match.outcome == "not_a_face":
            return "No face found" if self.crop is None else "Not a face"
        if self.match.outcome == "known":
            return f"Known: {self.match.name}"
        return "Unknown" if self.subject == self.match.nearest else f"Not {self.subject}"

    def to_json(self) -> dict[str, Any]:
        """The fields of a line of `explain --json`."""
        words = ("reason", "method", "features", "subject", "score_meaning")
        return (
            self.match.to_json()
            | {key: getattr(self, key) for key in words}
            | {
                "usual_threshold": self.usual_threshold,
                "residual_limit": self.residual_limit,
                "weights": None if self.weights is None else self.weights.tolist(),
                "coefficients": None if self.coefficients is None else self.coefficients.tolist(),
                "picture_ids": list(self.picture_ids),
                "neighbours": [
                    {"name": each.name, "score": each.score, "threshold": finite(each.threshold)}
                    for each in self.neighbours
                ],
            }
        )

    @cached_property
    def _regions(self) -> tuple[np.ndarray | None, np.ndarray | None]:
        return self.measure_regions() if self.measure_regions else (None, None)


def finite(value: float) -> float | None:
    return float(value) if abs(value) < float(np.finfo(np.float32).max) else None
