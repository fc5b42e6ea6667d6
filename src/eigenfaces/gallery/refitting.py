"""`refit` as users ask for it: with new settings, other features or a better detector, and after damage."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from eigenfaces.errors import DamageError, InputError, LossError
from eigenfaces.features.extractor import Extractor
from eigenfaces.gallery.change import Change
from eigenfaces.gallery.model_update import HERE, Job, refit
from eigenfaces.gallery.writer import Writer
from eigenfaces.imaging.finder import best_finder
from eigenfaces.imaging.framing import Framing
from eigenfaces.methods import VECTORS
from eigenfaces.recognition.reading import Reader
from eigenfaces.recognition.settings import DECISION_OPTIONS
from eigenfaces.recognition.setup import check_suited, required_extractor
from eigenfaces.recognition.snapshot import NO_RATE
from eigenfaces.runtime.parallel import ordered_map
from eigenfaces.sources.inputs import Input
from eigenfaces.store.faces import face_parts, number_bytes, read_faces
from eigenfaces.store.records import digest

_BATCH = 512


def refit_with(writer: Writer, options: Mapping[str, Any], job: Job = HERE) -> list[str]:
    """See `Gallery.refit`. Returns notes on anything else that it changed."""
    notes: list[str] = []
    try:
        outranked = _refit(writer, options, job, notes)
    except LossError:
        raise
    except DamageError:
        losses = writer.database.rebuild()
        notes[:] = ["The file was damaged, and has been rebuilt from its pictures."]
        notes += [f"Part of its table of {table} was lost." for table in losses]
        outranked = _refit(writer, options, job, notes)
    writer.use_options({name: value for name, value in writer.options.items() if name not in outranked})
    return notes


def _refit(writer: Writer, options: Mapping[str, Any], job: Job, notes: list[str]) -> set[str]:
    """Returns the names of the settings that the options replace."""
    with writer.change() as change:
        change.records.check_everything_but_crops()
        before, change.settings = change.settings, change.settings.with_options(options)
        if change.framing:
            _renew_reading(change, change.framing, change.settings.features != before.features, job, notes)
        elif change.extractor and change.settings.features != VECTORS:
            raise InputError(f"{writer.database.path}: holds vectors, and no pictures to take features from")
        recogniser = refit(change, job)
        is_promised = recogniser is None or recogniser.calibration.is_promised
        if "false_accept_rate" in options and "threshold" not in options and not is_promised:
            raise InputError(NO_RATE)
    changed = {name for name, value in vars(change.settings).items() if value != getattr(before, name)}
    return changed | set(options) | (DECISION_OPTIONS if options.keys() & DECISION_OPTIONS else set())


def _renew_reading(change: Change, framing: Framing, is_new: bool, job: Job, notes: list[str]) -> None:
    """Bring the detector, the extractor and the stored features in line with the settings."""
    records, extractor = change.records, change.setup.extractor
    is_outdated = is_new or extractor.identity != records.settings()["extractor"]
    # The gallery's copies are read here, since only this transaction can see what it changes.
    if is_outdated or not records.network("extractor"):
        extractor = required_extractor(str(change.settings.features))
        check_suited(extractor, framing)
        change.use_extractor(extractor)
    has_detector = bool(records.network("detector"))
    if framing.detector and (framing.detector == "cascade" or not has_detector):
        finder = best_finder(download=framing.mode == "photos" and (extractor.is_stored or not has_detector))
        is_better = framing.mode == "photos" and finder.name != framing.detector and has_detector
        if is_better or not has_detector:
            change.use_framing(framing := replace(framing, finder=finder))
        if is_better:
            notes.append("Faces are now found by YuNet, in place of OpenCV's cascade.")
            _cut_anew(change, framing)
            is_outdated = True
    if is_outdated:
        records.clear_part("features")
    if extractor.is_stored:
        _describe_anew(change, framing, extractor, job)


def _cut_anew(change: Change, framing: Framing) -> None:
    """Align each stored portrait by the new detector. One in which it finds no face stays as it is."""
    records, pictures = change.records, change.records.pictures()
    faces = (read_faces(records, framing, [picture.id])[0] for picture in pictures)
    cuts = ordered_map(lambda face: None if face.portrait is None else framing.recut(face.portrait), faces)
    for picture, face in zip(pictures, cuts, strict=True):
        if face:
            parts = face_parts(face)
            for part in ("crops", "portraits"):
                records.save_part(part, picture.id, parts[part])
            records.add_picture(picture._replace(digest=digest(parts["crops"])))
    records.clear_part("places")  # they were the old detector's


def _describe_anew(change: Change, framing: Framing, extractor: Extractor, job: Job) -> None:
    """Store the features of every picture that lacks them."""
    records, reader = change.records, Reader(framing, extractor)
    ids = [picture.id for picture in records.pictures()] + records.staged_ids()
    missing = [picture for picture in ids if records.part("features", picture) is None]
    for start in range(0, len(missing), _BATCH):
        batch = missing[start : start + _BATCH]
        inputs = [Input(face, "") for face in read_faces(records, framing, batch)]
        for picture, reading in zip(batch, job.workers.spread(reader.read_all, inputs), strict=True):
            if reading.features is None:
                raise InputError(reading.problem)
            records.save_part("features", picture, number_bytes(reading.features))
        job.report("Describing", start + len(batch), len(missing))
