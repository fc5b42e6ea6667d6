"""One consistent state of a gallery, which answers queries while the file changes."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, TypeVar

import numpy as np

from eigenfaces.calibration.decision import Judgement
from eigenfaces.calibration.recogniser import Recogniser
from eigenfaces.errors import InputError, NotFoundError, StoreError
from eigenfaces.features.extractor import Extractor
from eigenfaces.features.registry import likeness_extractor
from eigenfaces.imaging.face import Face
from eigenfaces.imaging.framing import Framing
from eigenfaces.models.scorer import Templates
from eigenfaces.recognition.reading import detected_widths
from eigenfaces.recognition.settings import Settings
from eigenfaces.sources.names import clean_name

Result = TypeVar("Result")

NOBODY_YET = "the gallery holds nobody yet; enrol someone first"
NO_RATE = (
    "a false-accept rate cannot be kept with nothing to measure it on; give counter-examples"
    " (pictures that must get no name), enrol more classes, or leave the rate out"
)
_RETRIES = 10


class StaleError(StoreError):
    """Another writer changed what this work relied on; it can be tried again on the new state."""


def until_current(work: Callable[..., Result]) -> Result:
    """Do the work, and again if another writer overtook it."""
    for _ in range(_RETRIES):
        with suppress(StaleError):
            return work()
    return work()


def nobody_named(name: str) -> NotFoundError:
    return NotFoundError(f"the gallery holds nobody named {name!r}")


class Album(Protocol):
    """Each person's pictures, in one order. May raise `StaleError`."""

    def ids_of(self, person: int) -> list[int]: ...

    def crops_of(self, person: int) -> np.ndarray: ...

    def faces_of(self, person: int) -> list[Face]: ...

    def features_of(self, person: int) -> np.ndarray: ...


@dataclass(frozen=True, eq=False)
class Model:
    recogniser: Recogniser
    templates: Templates
    album: Album


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Person i is `names[i]`, in `templates` and in every judgement. Without people there is no model.

    `framing` and `extractor` are None until the first pictures set the gallery up.
    """

    settings: Settings
    names: Sequence[str]
    framing: Framing | None
    extractor: Extractor | None
    model: Model | None
    ids: Sequence[int] = ()  # each person's key in the file, which is never used again
    revision: int = 0
    insists_on_rate: bool = False  # the rate was asked for, and is not merely the default
    length: int | None = None  # of the vectors in a gallery of the user's own

    @property
    def recogniser(self) -> Recogniser:
        return self._fitted().recogniser

    @property
    def templates(self) -> Templates:
        return self._fitted().templates

    @property
    def album(self) -> Album:
        return self._fitted().album

    @property
    def components(self) -> int:
        """How many components take part in the scores."""
        return self.recogniser.scorer.components_used(self.templates)

    @property
    def likeness_extractor(self) -> Extractor:
        """For comparing faces with each other: the gallery's features, or local ones in place of pixels."""
        return likeness_extractor(self.extractor)

    @property
    def promised_rate(self) -> float | None:
        """The false-accept rate, unless a raw threshold replaces it or nothing can measure it."""
        is_kept = self.model is None or self.recogniser.calibration.is_promised
        return self.settings.false_accept_rate if is_kept and self.settings.threshold is None else None

    def index(self, name: str) -> int:
        if (person := self._indices.get(clean_name(name))) is None:
            raise nobody_named(name)
        return person

    def thresholds(self) -> np.ndarray:
        """The score (p,) that a clear picture needs for each name."""
        if self.settings.threshold is not None:
            return np.full(len(self.names), self.settings.threshold)
        return self.recogniser.usual_thresholds(self.templates, self.settings.false_accept_rate)

    def thresholds_for(self, features: np.ndarray, rate: float) -> np.ndarray:
        """The scores (n, p) that these faces need at another rate. A raw threshold bounds them."""
        thresholds, raw = self.recogniser.thresholds(features, self.templates, rate), self.settings.threshold
        if raw is None:
            return thresholds
        return (np.maximum if rate < self.settings.false_accept_rate else np.minimum)(thresholds, raw)

    def judge(
        self,
        features: np.ndarray,
        faces: Sequence[Face] = (),
        rate: float | None = None,
        *,
        widths: Sequence[int | None] = (),
    ) -> Judgement:
        """Score features (n, d) against everybody, at the gallery's rate or this one. `decide` does the rest.

        The `faces` that they describe, or else their `widths`, show which are too small.
        """
        settings = self.settings
        if self.insists_on_rate and settings.threshold is None and self.promised_rate is None:
            raise InputError(NO_RATE)
        widths = widths or detected_widths(faces)
        judgement = self.recogniser.judge(
            features, self.templates, rate or settings.false_accept_rate, widths
        )
        if settings.threshold is None:
            return judgement
        raw = np.broadcast_to(settings.threshold, judgement.scores.shape)
        return judgement._replace(thresholds=self.thresholds_for(features, rate) if rate else raw)

    def look_alikes(self, names: Iterable[str]) -> list[tuple[str, str]]:
        """The pairs of one of these names and any other that look like one person."""
        people = [self._indices[name] for name in names if name in self._indices]
        pairs = self.recogniser.look_alikes(self.templates, people) if people and len(self.names) > 1 else []
        return [(self.names[first], self.names[second]) for first, second in pairs]

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {name: person for person, name in enumerate(self.names)}

    def _fitted(self) -> Model:
        if self.model is None:
            raise NotFoundError(NOBODY_YET)
        return self.model
