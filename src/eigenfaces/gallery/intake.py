"""Taking pictures in: all of them or none, and without starting over after an interruption."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from eigenfaces.calibration.quality import shows_several_people
from eigenfaces.gallery.change import Change
from eigenfaces.gallery.enrolment_report import Enrolment
from eigenfaces.gallery.renewal import Renewal
from eigenfaces.gallery.writer import Writer
from eigenfaces.imaging.face import Face
from eigenfaces.recognition.reading import describe
from eigenfaces.recognition.setup import Setup
from eigenfaces.recognition.snapshot import StaleError
from eigenfaces.sampling import thinned
from eigenfaces.sources.inputs import Failure, Input
from eigenfaces.store.faces import face_parts, number_bytes
from eigenfaces.store.records import digest
from eigenfaces.store.schema import Part

# Pictures wait in memory for this long, or up to this size, before they are staged in the file.
STAGE_SECONDS = 2.0
STAGE_BYTES = 64 * 2**20
# So many of a name's pictures are enough to show whether they are of one person.
CHECKED_PICTURES = 24
# With more names than this, pictures are not described again just to check who is in them.
_FEW_NAMES = 20


class Sample(NamedTuple):
    """A picture that is ready to be stored."""

    parts: dict[Part, bytes]
    digest: bytes
    features: np.ndarray | None

    @classmethod
    def of(cls, face: Face | None, features: np.ndarray | None, setup: Setup) -> Self:
        """From a face, its features (d,), or both."""
        parts = face_parts(face) if face else {}
        if features is not None and setup.extractor.is_stored:
            parts["features"] = number_bytes(features)
        return cls(parts, digest(parts.get("crops") or parts["features"]), features)


@dataclass
class Intake:
    """One enrolment. An input's label is its person; one without is a counter-example.

    Staged pictures belong to nobody until `admit`, so queries see the old state or the new.
    """

    writer: Writer
    setup: Setup
    inputs: Sequence[Input]
    report: Enrolment
    choice: object = None  # which face of each picture is taken
    may_stage: bool = True
    keeps_features: bool = True  # in memory, so that the fit need not compute them again
    _waiting: dict[int, Sample] = field(default_factory=dict)
    _stamps: dict[int, bytes] = field(default_factory=dict)
    _features: dict[int, np.ndarray] = field(default_factory=dict)
    _waiting_bytes: int = 0
    _staged_at: float = field(default_factory=time.monotonic)

    @property
    def is_empty(self) -> bool:
        return not (self._waiting or self._stamps)

    def resume(self) -> list[int]:
        """Take over what an interrupted run staged. Returns the inputs that are still to be read."""
        with self.writer.database.read() as records:
            staged = records.staged_stamps()
        for index, item in enumerate(self.inputs if staged else ()):
            if (stamp := self._file_stamp(item)) in staged:
                self._stamps[index] = stamp
        self.report.resumed = len(self._stamps)
        return [index for index in range(len(self.inputs)) if index not in self._stamps]

    def take(self, index: int, sample: Sample) -> None:
        """Hold the sample of one input."""
        self._waiting[index] = sample._replace(features=None)
        self._waiting_bytes += sum(map(len, sample.parts.values()))
        if (
            self.keeps_features
            and sample.features is not None
            and len(self._features) * sample.features.nbytes < STAGE_BYTES
        ):
            self._features[index] = sample.features
        if time.monotonic() - self._staged_at > STAGE_SECONDS or self._waiting_bytes > STAGE_BYTES:
            self.stage()

    def stage(self) -> None:
        """Commit what is held, as pictures of nobody yet."""
        if not (self.may_stage and self._waiting):
            return
        with self.writer.change() as change:
            change.adopt(self.setup, self.writer.options)
            records = change.records
            for index, sample in self._waiting.items():
                item = self.inputs[index]
                stamp = self._stamps[index] = self._file_stamp(item) or _stamp(item.label, sample.digest)
                if not records.staged(stamp):
                    records.stage(records.add_parts(sample.parts), item.label or "", stamp, sample.digest)
        self._waiting.clear()
        self._waiting_bytes, self._staged_at = 0, time.monotonic()

    def admit(self, change: Change, *, check_faces: bool = False) -> None:
        """Give each picture to its person, unless the gallery holds it already.

        With `check_faces`, a name whose pictures plainly show several people gets none of them.
        """
        change.adopt(self.setup, self.writer.options)
        records, stored = change.records, dict[int, tuple[int, bytes]]()
        for index in sorted(self._waiting | self._stamps):
            if sample := self._waiting.get(index):
                stored[index] = records.add_parts(sample.parts), sample.digest
            elif staged := records.staged(self._stamps[index]):
                stored[index] = staged
            else:
                raise StaleError(f"{records.location}: changed during the enrolment; run it again")
        change.described |= {stored[index][0]: row for index, row in self._features.items()}
        refused = set(self._mixed_names(change, stored)) if check_faces else set()
        renewal = Renewal(change)
        for index, (picture, picture_digest) in stored.items():
            name, file = self.inputs[index].label, self.inputs[index].file
            if name in refused:
                continue
            if name and isinstance(self.inputs[index].image, Path):
                renewal.offer(name, file, picture, picture_digest)
            if self._is_new(change, name, file, picture_digest):
                change.add(picture, picture_digest, "enrolled" if name else "counter-example", name, file)
                self.report.record(name, picture)
        records.clear_staged(picture for picture, _ in stored.values())

    def _mixed_names(self, change: Change, stored: dict[int, tuple[int, bytes]]) -> Iterable[str]:
        owned, extractor = defaultdict(list), self.setup.extractor
        for index in sorted(stored, key=lambda index: stored[index][1]):
            owned[self.inputs[index].label].append(index)
        for name, own in owned.items():
            ids = [stored[index][0] for index in thinned(own, CHECKED_PICTURES)]
            is_at_hand = extractor.is_stored or all(picture in change.described for picture in ids)
            if name is None or len(own) < 2 or not (is_at_hand or len(owned) <= _FEW_NAMES):
                continue
            if extractor.mixture and shows_several_people(extractor, change.features(ids)):
                file = self.inputs[min(own)].file
                message = (
                    f"{file}: the {len(own)} pictures under the name {name} show several people, so none was"
                    " enrolled; give each person a folder or a file name of their own, or, if these are one"
                    " person after all, enrol them one at a time"
                )
                self.report.failures.append(Failure(file, message))
                yield name

    def _is_new(self, change: Change, name: str | None, file: str, picture_digest: bytes) -> bool:
        for held in change.records.pictures(digest=picture_digest):
            if held.kind == "sighting":
                change.records.remove_pictures([held.id])
            elif held.kind == "learned":
                change.erase([held.id])  # the user's word outranks the gallery's own guess
            elif (owner := held.person and change.records.name(held.person)) == name:
                self.report.duplicates.append(file)
                return False
            else:
                message = (
                    f"{file}: conflict: the same picture ({held.source}) is already enrolled as"
                    f" {owner or 'a counter-example'}, so it was not added as {name or 'a counter-example'}"
                )
                self.report.conflicts.append(Failure(file, message))
                self.report.held |= {file: (owner, held.id)} if owner else {}
                return False
        return True

    def _file_stamp(self, item: Input) -> bytes:
        """Stands for this name and this state of the file; empty for a picture in memory."""
        if isinstance(item.image, Path):
            with suppress(OSError):
                status = item.image.stat()
                return _stamp(
                    item.label, item.image.absolute(), status.st_size, status.st_mtime_ns, self.choice
                )
        return b""


def enrol_face(change: Change, name: str, face: Face, source: str, features: np.ndarray | None = None) -> int:
    """Add one face that is already cut, inside a larger change. Returns its picture's id.

    A picture that the gallery holds already becomes this person's.
    """
    setup, records = change.setup, change.records
    if features is None and setup.framing and setup.extractor.is_stored:
        features = describe(setup.extractor, setup.framing, [face])[0]
    sample = Sample.of(face, features, setup)
    if held := records.pictures(digest=sample.digest):
        if (held[0].kind, held[0].person) != ("enrolled", person := records.add_person(name)):
            change.move([held[0]._replace(kind="enrolled")], person)
        return held[0].id
    change.add(picture := records.add_parts(sample.parts), sample.digest, "enrolled", name, source)
    return picture


def _stamp(*parts: object) -> bytes:
    return digest(ascii(parts).encode())
