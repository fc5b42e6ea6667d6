"""A gallery's contents on their way to another gallery or another program."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from eigenfaces.errors import InputError, NotFoundError
from eigenfaces.features.registry import stored_extractor
from eigenfaces.gallery.enrolment_report import Enrolment
from eigenfaces.gallery.intake import Intake, Sample
from eigenfaces.gallery.model_update import Job, update_model
from eigenfaces.gallery.writer import Writer
from eigenfaces.imaging.face import Face
from eigenfaces.imaging.framing import Framing
from eigenfaces.recognition.reading import HOLDS_VECTORS, Reader
from eigenfaces.recognition.settings import Settings
from eigenfaces.recognition.setup import Setup, required_extractor
from eigenfaces.recognition.snapshot import NOBODY_YET
from eigenfaces.sources.inputs import Failure, Input
from eigenfaces.store.faces import read_faces
from eigenfaces.store.records import Records, digest


class Crop(NamedTuple):
    name: str | None  # None for a counter-example
    pixels: np.ndarray  # uint8 (h, w), already cut and aligned
    file: str
    learned: bool = False
    portrait: np.ndarray | None = None


@dataclass(frozen=True)
class Transfer:
    settings: Settings
    framing: Framing
    crops: Sequence[Crop]
    failures: Sequence[Failure] = ()  # pictures that could not be read
    network: bytes = b""  # the file of the extractor's network, if it has one


def pack(records: Records) -> Transfer:
    """See `Gallery.pack`. Sightings of strangers stay behind."""
    stored, names = records.settings(), records.names()
    if not names:
        raise NotFoundError(f"{records.location}: {NOBODY_YET}")
    if not stored["framing"]:
        raise InputError(f"{records.location}: {HOLDS_VECTORS}; to move it, copy its file")
    # The detector's file is read now, since the gallery may be closed before it is needed.
    framing = Framing.from_settings(stored["framing"], records.network("detector").__bytes__)
    pictures = sorted(picture for picture in records.pictures() if picture.kind != "sighting")
    faces = read_faces(records, framing, [picture.id for picture in pictures])
    crops = [
        Crop(names.get(held.person or 0), face.crop, held.source, held.kind == "learned", face.portrait)
        for held, face in zip(pictures, faces, strict=True)
    ]
    return Transfer(Settings.from_stored(stored), framing, crops, network=records.network("extractor"))


def unpack(writer: Writer, transfer: Transfer, job: Job) -> Enrolment:
    """See `Gallery.unpack`."""
    setup, size = _receiving_setup(writer, transfer), transfer.framing.size
    faces = [Face([0, 0, *size], crop.pixels, portrait=crop.portrait) for crop in transfer.crops]
    inputs = [Input(face, crop.file, crop.name) for face, crop in zip(faces, transfer.crops, strict=True)]
    intake = Intake(writer, setup, inputs, Enrolment(failures=list(transfer.failures)))
    reader = Reader(transfer.framing, setup.extractor if setup.extractor.is_stored else None)
    for index, reading in enumerate(reader.read_all(inputs)):
        if reading.problem:
            raise InputError(reading.problem)
        features = None if reading.features is None else reading.features[0]
        intake.take(index, Sample.of(faces[index], features, setup))
        job.report("Reading", index + 1, len(inputs))
    if not intake.is_empty:
        with writer.change() as change:
            held = change.records.pictures
            guesses = [digest(crop.pixels.tobytes()) for crop in transfer.crops if crop.learned]
            guesses = [guess for guess in guesses if not held(digest=guess, kind="enrolled")]
            intake.admit(change)
            for guess in guesses:
                for picture in held(digest=guess, kind="enrolled"):
                    change.records.add_picture(picture._replace(kind="learned"))
            update_model(change, job)
    return intake.report


def _receiving_setup(writer: Writer, transfer: Transfer) -> Setup:
    """The gallery's own, or the transfer's for a gallery that has none yet."""
    given, path = transfer.framing, writer.database.path
    if (setup := writer.setup()) is None:
        settings = transfer.settings.with_options({})
        features, network = str(settings.features), transfer.network
        extractor = stored_extractor(features, network.__bytes__) if network else required_extractor(features)
        return Setup(settings, given, extractor)
    if _summary(setup.framing) != _summary(given):
        raise InputError(
            f"{path}: holds {_summary(setup.framing)}, not {_summary(given)}; import into a new gallery"
        )
    if transfer.settings.stand_ins:
        raise InputError(
            f"{path}: is in use, and faces rebuilt from a reduced model would spoil its thresholds;"
            " import into a new gallery"
        )
    return setup


def _summary(framing: Framing | None) -> str:
    return f"{framing.mode} at {framing.size[0]}x{framing.size[1]}" if framing else "vectors"
