"""One consistent state of a gallery, which answers queries while the file changes."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from eigenfaces.calibration.recogniser import Judgement, Recogniser
from eigenfaces.errors import NotFoundError, StoreError
from eigenfaces.imaging.framing import Face, Framing
from eigenfaces.models.method import Templates
from eigenfaces.recognition.match import Candidate, Match, Outcome
from eigenfaces.recognition.settings import DECISION_OPTIONS, Settings
from eigenfaces.sources.names import clean_name
from eigenfaces.store.arrays import unpack
from eigenfaces.store.database import Database
from eigenfaces.store.records import Records

Result = TypeVar("Result")

_RETRIES = 10


class StaleError(StoreError):
    """Another writer changed what this work relied on; it can be tried again on the new state."""


def until_current(work: Callable[..., Result]) -> Result:
    """Do the work, and again if another writer overtook it."""
    for _ in range(_RETRIES):
        with suppress(StaleError):
            return work()
    return work()


@dataclass(frozen=True)
class Snapshot:
    """Person i is `names[i]`, in `templates` and in every judgement. Without people there is no model."""

    settings: Settings
    names: Sequence[str]
    framing: Framing | None
    model: tuple[Recogniser, Templates] | None
    revision: int = 0

    @property
    def recogniser(self) -> Recogniser:
        return self._fitted()[0]

    @property
    def templates(self) -> Templates:
        return self._fitted()[1]

    def index(self, name: str) -> int:
        if (person := self._indices.get(clean_name(name))) is None:
            raise NotFoundError(f"the gallery holds nobody named {name!r}")
        return person

    def thresholds(self) -> np.ndarray:
        """The score (p,) that each person's name needs."""
        if self.settings.threshold is not None:
            return np.full(len(self.names), self.settings.threshold)
        return self.recogniser.thresholds(self.templates, self.settings.false_accept_rate)

    def judge(self, crops: np.ndarray) -> Judgement:
        """Score crops (n, h, w) against everybody."""
        judgement = self.recogniser.judge(crops, self.templates, self.settings.false_accept_rate)
        if self.settings.threshold is None:
            return judgement
        return judgement._replace(
            thresholds=self.thresholds(), is_face=judgement.is_face | self.settings.stand_ins
        )

    def matches(
        self,
        faces: Sequence[tuple[str | None, Face]],
        top: int = 0,
        claim: int | None = None,
        judgement: Judgement | None = None,
    ) -> list[Match]:
        """Decide each (file, face). With `claim`, only that person can be named, and the score is theirs.

        `judgement` is what `judge` gave for these faces, if the caller has it already.
        """
        if not (self.model and faces):
            return [Match(file, list(face.box), "unknown", crop=face.crop) for file, face in faces]
        judgement = judgement or self.judge(np.array([face.crop for _, face in faces]))
        matches = []
        for row, (file, face) in enumerate(faces):
            scores = judgement.scores[row]
            nearest = int(scores.argmax())
            person = nearest if claim is None else claim
            score, threshold = float(scores[person]), float(judgement.thresholds[person])
            outcome: Outcome = "known" if person == nearest and score >= threshold else "unknown"
            # Small or grainy faces fail the face test. That costs them a name, but they are still faces.
            if not judgement.is_face[row] and (outcome == "known" or not face.is_sure):
                outcome = "not_a_face"
            ranked = np.argsort(-scores, kind="stable")[:top] if top > 0 else ()
            matches.append(
                Match(
                    file,
                    list(face.box),
                    outcome,
                    self.names[person] if outcome == "known" else None,
                    self.names[nearest],
                    score,
                    threshold,
                    float(judgement.residuals[row]),
                    tuple(Candidate(self.names[other], float(scores[other])) for other in ranked),
                    crop=face.crop,
                )
            )
        return matches

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {name: person for person, name in enumerate(self.names)}

    def _fitted(self) -> tuple[Recogniser, Templates]:
        if self.model is None:
            raise NotFoundError("the gallery holds nobody yet; enrol someone first")
        return self.model


class Snapshots:
    """Reads a gallery's state, and keeps each costly part until the file changes it."""

    def __init__(self, database: Database, overrides: Mapping[str, Any]) -> None:
        self._database, self._overrides = database, overrides
        self._kept: dict[str, tuple[object, Any]] = {}
        self._lock = threading.Lock()

    def current(self) -> Snapshot:
        with self._lock:
            return self._keep("snapshot", self._database.version(), self._read)

    def framing(self, stored: Mapping[str, Any]) -> Framing | None:
        def read_detector() -> bytes:
            with self._database.read() as records:
                return records.file("detector")

        if not (settings := stored.get("framing")):
            return None
        return self._keep("framing", settings, lambda: Framing.from_settings(settings, read_detector))

    def recogniser(self, records: Records, stored: Mapping[str, Any]) -> Recogniser:
        return self._keep(
            "recogniser",
            stored["fit"],
            lambda: Recogniser.from_arrays(stored["method"], unpack(records.file("model"))),
        )

    def _keep(self, part: str, key: object, make: Callable[[], Any]) -> Any:
        kept = self._kept.get(part)
        if kept is None or kept[0] != key:
            kept = self._kept[part] = key, make()
        return kept[1]

    def _read(self) -> Snapshot:
        with self._database.read() as records:
            stored, people = records.settings(), records.templates()
            try:
                # Once there is a model, its method is the stored one, whoever refitted it.
                free = DECISION_OPTIONS if people else self._overrides.keys()
                overrides = {name: self._overrides.get(name) for name in free}
                settings = Settings.from_stored(stored).with_options(overrides)
                framing = self.framing(stored)
                if not (people and framing):
                    return Snapshot(settings, (), framing, None)
                ids, names, counts, heights, blobs = zip(*people, strict=True)
                shape, revision = framing.size[::-1], stored["revision"]
                starts = np.cumsum([0, *heights])
                rows = np.frombuffer(b"".join(blobs), "<f4").reshape(starts[-1], stored["template_width"])
                recogniser = self.recogniser(records, stored)
            except (LookupError, TypeError, ValueError, StoreError) as error:
                raise StoreError(
                    f"{self._database.path}: its model is damaged; `eigenfaces refit` rebuilds it"
                ) from error

        def crops_of(person: int) -> np.ndarray:
            with self._database.read() as records:
                own = [
                    picture.id
                    for picture in records.pictures(person=ids[person])
                    if picture.revision <= revision
                ]
                if len(own) != counts[person]:
                    raise StaleError(f"{self._database.path}: changed while it was being read; try again")
                return records.crops(own, shape)

        return Snapshot(settings, names, framing, (recogniser, Templates(rows, starts, crops_of)), revision)
