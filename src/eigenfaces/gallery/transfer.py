"""A gallery's contents on their way to another gallery or another program."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from eigenfaces.errors import InputError, NotFoundError
from eigenfaces.gallery.change import Change, digest
from eigenfaces.gallery.cutting import Applicant
from eigenfaces.gallery.enrolment import Enrolment, Intake
from eigenfaces.imaging.framing import Face, Framing
from eigenfaces.recognition.settings import Settings
from eigenfaces.recognition.snapshot import Snapshots
from eigenfaces.sources.inputs import Failure
from eigenfaces.store.database import Database
from eigenfaces.store.records import Records


class Crop(NamedTuple):
    name: str | None  # None for a counter-example
    pixels: np.ndarray  # uint8 (h, w), already cut and aligned
    file: str
    learned: bool = False


@dataclass(frozen=True)
class Transfer:
    settings: Settings
    framing: Framing
    crops: Sequence[Crop]
    failures: Sequence[Failure] = ()  # pictures that could not be read


def pack(records: Records, snapshots: Snapshots) -> Transfer:
    """See `Gallery.pack`. Sightings of strangers stay behind."""
    stored, names = records.settings(), records.names()
    if not (names and (framing := snapshots.framing(stored))):
        raise NotFoundError(f"{records.location}: holds nobody yet; enrol someone first")
    pictures = sorted(picture for picture in records.pictures() if picture.kind != "sighting")
    pixels = records.crops([picture.id for picture in pictures], framing.size[::-1])
    crops = [
        Crop(None if held.person is None else names[held.person], crop, held.source, held.kind == "learned")
        for held, crop in zip(pictures, pixels, strict=True)
    ]
    # The detector's file is read now, since the gallery may be closed before it is needed.
    detector = records.file("detector")
    return Transfer(
        Settings.from_stored(stored), Framing.from_settings(stored["framing"], lambda: detector), crops
    )


def unpack(
    transfer: Transfer,
    database: Database,
    changing: Callable[[], AbstractContextManager[Change]],
    framing: Framing | None,
) -> Enrolment:
    """See `Gallery.unpack`. `framing` is the receiving gallery's, if it has one."""
    given = transfer.framing
    if framing and (framing.mode, framing.size) != (given.mode, given.size):
        raise InputError(
            f"{database.path}: holds {_summary(framing)}, not {_summary(given)}; import into a new gallery"
        )
    if framing and transfer.settings.stand_ins:
        raise InputError(
            f"{database.path}: is in use, and faces rebuilt from a reduced model would spoil its thresholds;"
            " import into a new gallery"
        )
    report = Enrolment(failures=list(transfer.failures))
    applicants = [
        Applicant(crop.name, crop.file, Face([0, 0, *given.size], crop.pixels)) for crop in transfer.crops
    ]
    intake = Intake(database, changing, framing or given, applicants, report)
    if intake.prepare(map, None):
        with changing() as change:
            if not change.records.has_people():
                change.settings = transfer.settings
            held = change.records.pictures
            guesses = [digest(crop.pixels) for crop in transfer.crops if crop.learned]
            guesses = [guess for guess in guesses if not held(digest=guess, kind="enrolled")]
            intake.admit(change)
            for guess in guesses:
                for picture in held(digest=guess, kind="enrolled"):
                    change.records.add_picture(picture._replace(kind="learned"))
    return report


def _summary(framing: Framing) -> str:
    return f"{framing.mode} at {framing.size[0]}x{framing.size[1]}"
