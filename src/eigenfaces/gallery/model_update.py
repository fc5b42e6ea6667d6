"""Bringing the model up to date with a change: a whole refit, or new templates in the space that there is."""

import os
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from eigenfaces.calibration.recogniser import Recogniser, fit_recogniser
from eigenfaces.calibration.thresholds import Calibration
from eigenfaces.features.extractor import Described
from eigenfaces.gallery.change import Change
from eigenfaces.linalg.rows import Rows
from eigenfaces.runtime.progress import Progress
from eigenfaces.runtime.workers import THREADS, Workers
from eigenfaces.store.arrays import to_bytes
from eigenfaces.store.crop_rows import CropRows

# A refit takes moments up to this many pictures. Past them it waits for growth, which keeps enrolment linear.
ALWAYS_REFIT_PICTURES = 250
REFIT_GROWTH = 0.05


class Job(NamedTuple):
    """Where long work runs, the bytes that a fit may take, and who hears of its progress."""

    workers: Workers = THREADS
    memory: int | None = None
    progress: Progress | None = None

    def report(self, stage: str, done: int, total: int) -> None:
        if self.progress:
            self.progress(stage, done, total)


HERE = Job()


def update_model(change: Change, job: Job = HERE) -> Recogniser | None:
    """Refit if that is needed or due, or else place the new pictures. None if nothing changed."""
    stored = change.records.settings()
    fitted, waiting = stored.get("fitted", 0), stored.get("unfitted", 0) + change.added
    is_due = fitted + waiting <= ALWAYS_REFIT_PICTURES or waiting > REFIT_GROWTH * fitted
    if change.must_refit or (change.added and is_due):
        return refit(change, job)
    if not change.added:
        return None
    recogniser = change.loader.recogniser(change.records, change.setup.extractor)
    for person in change.grown:
        own = [picture.id for picture in change.records.pictures(person=person)]
        change.records.save_templates([(person, len(own), recogniser.template(change.features(own)))])
    change.records.save_settings({"unfitted": waiting})
    change.added = 0
    return recogniser


def refit(change: Change, job: Job = HERE) -> Recogniser | None:
    """Fit and calibrate anew. None if the gallery holds nobody."""
    records, counter_examples = change.records, []
    owned: dict[int, list[int]] = defaultdict(list)
    for picture in records.pictures():
        if picture.person is not None:
            owned[picture.person].append(picture.id)
        elif picture.kind == "counter-example":
            counter_examples.append(picture.id)
    counts = [len(ids) for ids in owned.values()]
    # A random token, not a count: a transaction that is undone must not leave its number to the next.
    records.save_settings({"fit": os.urandom(8).hex(), "fitted": sum(counts), "unfitted": 0})
    change.must_refit, change.added = False, 0
    if not owned:
        records.save_model(None)
        if records.collection.is_empty() and not (counter_examples or records.staged_ids()):
            _undo_setup(change)
        return None
    ids = [picture for own in owned.values() for picture in own]
    recogniser, rows = _fit(change, ids, np.repeat(np.arange(len(owned)), counts), counter_examples, job)
    records.save_model(to_bytes(recogniser.to_arrays()))
    records.save_templates(zip(owned, counts, rows, strict=True))
    records.save_settings({"template_width": rows[0].shape[1], "template_type": rows[0].dtype.str})
    return recogniser


def _fit(
    change: Change, ids: list[int], labels: np.ndarray, counter_examples: list[int], job: Job
) -> tuple[Recogniser, list[np.ndarray]]:
    (settings, framing, extractor, _), done = change.setup, 0

    def advance(pictures: int) -> None:
        nonlocal done
        done += pictures
        job.report("Fitting", done, len(ids))

    advance(0)
    crops = None
    if framing and extractor.wants == "crop":
        crops = CropRows(change.records, np.array(ids), framing.size[::-1])
    is_at_hand = extractor.is_stored or all(picture in change.described for picture in ids)
    features: Rows = change.features(ids) if is_at_hand or crops is None else Described(extractor, crops)
    recogniser, rows = fit_recogniser(
        str(settings.method),
        extractor,
        features,
        labels,
        crops=crops,
        framing=framing,
        components=settings.components,
        counter_examples=change.features(counter_examples) if counter_examples else None,
        memory=job.memory,
        workers=job.workers,
        progress=advance,
    )
    if settings.stand_ins:
        recogniser = replace(recogniser, calibration=Calibration.unmeasured())
    return recogniser, rows


def _undo_setup(change: Change) -> None:
    """An emptied gallery decides anew from its next pictures."""
    if change.records.settings().get("automatic_method"):
        change.settings = replace(change.settings, method=None, features=None)
    change.settings = replace(change.settings, stand_ins=False)
    change.records.save_settings({"length": None})
    change.use_framing(None)
    change.use_extractor(None)
