"""Adding pictures: all of them or none, and without starting over after an interruption."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np

from eigenfaces.calibration.footprint import affordable_sample
from eigenfaces.errors import InputError
from eigenfaces.gallery.change import Change, digest
from eigenfaces.gallery.cutting import Applicant, cut
from eigenfaces.imaging.framing import Framing
from eigenfaces.models.registry import method_class
from eigenfaces.recognition.settings import Settings
from eigenfaces.recognition.snapshot import StaleError
from eigenfaces.runtime.progress import Progress
from eigenfaces.runtime.threads import Mapper
from eigenfaces.sources.inputs import Failure, Images, gather
from eigenfaces.sources.names import clean_name
from eigenfaces.store.database import Database
from eigenfaces.store.records import Kind

# Crops wait in memory for this long, or up to this size, before they are staged in the file.
STAGE_SECONDS = 2.0
STAGE_BYTES = 64 * 2**20


@dataclass
class Enrolment:
    """What became of each picture."""

    added: dict[str, int] = field(default_factory=dict)  # name -> new pictures
    counter_examples: int = 0
    duplicates: list[str] = field(default_factory=list)  # already stored under that name
    conflicts: list[Failure] = field(default_factory=list)  # already stored under another name
    failures: list[Failure] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # not pictures
    resumed: int = 0  # taken over from an interrupted run

    @property
    def problems(self) -> list[Failure]:
        return self.failures + self.conflicts

    def to_json(self) -> dict[str, Any]:
        problems = {key: [item._asdict() for item in getattr(self, key)] for key in ("conflicts", "failures")}
        return vars(self) | problems


def applicants_from(
    images: Images, report: Enrolment, name: str | None = None, *, named: bool = True
) -> list[Applicant]:
    """The pictures under `name`, or else their own labels. What cannot be listed goes into the report."""
    inputs, applicants = gather(images), []
    report.failures += inputs.failures
    report.skipped += inputs.skipped
    name = None if name is None else clean_name(name)
    for image, file, label, _ in inputs.pictures:
        try:
            if named and not (name or label):
                raise InputError(
                    "nothing says who this is; give --name, or a folder with a sub-folder for each person"
                )
            applicants.append(Applicant(name or clean_name(label or "") if named else None, file, image))
        except InputError as error:
            report.failures.append(Failure(file, f"{file}: {error}"))
    return applicants


def check_memory(
    applicants: Sequence[Applicant], framing: Framing, settings: Settings, memory: int | None
) -> None:
    """Refuse, before any picture is read, an enrolment whose own people are too many to fit."""
    counts = np.array(list(Counter(applicant.name for applicant in applicants).values()), int)
    affordable_sample(method_class(settings.method), counts, framing.size[::-1], settings.components, memory)


@dataclass
class Intake:
    """One enrolment. Staged crops belong to nobody until `admit`, so queries see the old state or the new."""

    database: Database
    change: Callable[[], AbstractContextManager[Change]]
    framing: Framing | None
    applicants: Sequence[Applicant]
    report: Enrolment
    _waiting: dict[int, np.ndarray] = field(default_factory=dict)
    _staged: dict[int, bytes] = field(default_factory=dict)

    def prepare(self, mapper: Mapper, progress: Progress | None) -> bool:
        """Cut the crops that no earlier run staged. False if there is nothing to admit."""
        self._resume()
        todo = [index for index in range(len(self.applicants)) if index not in self._staged]
        results = cut([self.applicants[index] for index in todo], self.framing, mapper)
        staged_at = time.monotonic()
        for done, (index, result) in enumerate(zip(todo, results, strict=True), self.report.resumed + 1):
            if isinstance(result, Failure):
                self.report.failures.append(result)
            else:
                self._waiting[index] = result
                if (
                    time.monotonic() - staged_at > STAGE_SECONDS
                    or len(self._waiting) * result.size > STAGE_BYTES
                ):
                    self._stage()
                    staged_at = time.monotonic()
            if progress:
                progress("Reading", done, len(self.applicants))
        if mapper is not map and self._waiting:
            self._stage()  # workers can read only what is committed
        return bool(self._waiting or self._staged)

    def admit(self, change: Change) -> None:
        """Give each crop to its person, unless the gallery holds it already."""
        self._use_framing(change)
        records = change.records
        staged = {stamp: records.staged(stamp) for stamp in self._staged.values()}
        if not all(staged.values()):
            raise StaleError(f"{self.database.path}: changed during the enrolment; run it again")
        for index in sorted(self._waiting | self._staged):
            applicant = self.applicants[index]
            crop_id, crop_digest = staged.get(self._staged.get(index, b"")) or (
                0,
                digest(self._waiting[index]),
            )
            if self._is_new(change, applicant, crop_digest):
                crop_id = crop_id or records.add_crop(self._waiting[index])
                kind: Kind = "counter-example" if applicant.name is None else "enrolled"
                change.add(crop_id, crop_digest, kind, applicant.name, applicant.file)
                if applicant.name is None:
                    self.report.counter_examples += 1
                else:
                    self.report.added[applicant.name] = self.report.added.get(applicant.name, 0) + 1
        records.clear_staged(found[0] for found in staged.values() if found)

    def _is_new(self, change: Change, applicant: Applicant, crop_digest: bytes) -> bool:
        for held in change.records.pictures(digest=crop_digest):
            if held.kind == "sighting":
                change.records.remove_crops([held.id])
            elif held.kind == "learned":
                change.erase([held.id])  # the user's word outranks the gallery's own guess
            else:
                owner = None if held.person is None else change.records.name(held.person)
                if owner == applicant.name:
                    self.report.duplicates.append(applicant.file)
                else:
                    message = (
                        f"{applicant.file}: conflict: the same picture ({held.source}) is already enrolled as"
                        f" {owner or 'a counter-example'}, so it was not added as"
                        f" {applicant.name or 'a counter-example'}"
                    )
                    self.report.conflicts.append(Failure(applicant.file, message))
                return False
        return True

    def _resume(self) -> None:
        with self.database.read() as records:
            stamps = records.staged_stamps()
        if stamps:
            for index, applicant in enumerate(self.applicants):
                if (stamp := _file_stamp(applicant)) in stamps:
                    self._staged[index] = stamp
        self.report.resumed = len(self._staged)

    def _stage(self) -> None:
        with self.change() as change:
            self._use_framing(change)
            for index, crop in self._waiting.items():
                applicant, crop_digest = self.applicants[index], digest(crop)
                self._staged[index] = _file_stamp(applicant) or _stamp(applicant.name, crop_digest)
                change.records.stage(applicant.name or "", self._staged[index], crop_digest, crop)
        self._waiting.clear()

    def _use_framing(self, change: Change) -> None:
        if self.framing:
            change.use_framing(self.framing)


def _file_stamp(applicant: Applicant) -> bytes:
    """Stands for this name and this state of the file; empty for a picture in memory."""
    if isinstance(applicant.image, Path):
        with suppress(OSError):
            status = applicant.image.stat()
            return _stamp(
                applicant.name, applicant.image.absolute(), status.st_size, status.st_mtime_ns, applicant.box
            )
    return b""


def _stamp(*parts: object) -> bytes:
    return blake2b(ascii(parts).encode(), digest_size=16).digest()
