"""Enrolling vectors from a model of the user's own."""

from dataclasses import replace
from itertools import chain
from typing import Any

from eigenfaces.errors import InputError
from eigenfaces.features.given import GivenVectors, checked_vectors
from eigenfaces.gallery.enrolment_report import Enrolment
from eigenfaces.gallery.intake import Intake, Sample
from eigenfaces.gallery.model_update import update_model
from eigenfaces.gallery.review import review
from eigenfaces.gallery.writer import Writer
from eigenfaces.methods import VECTORS
from eigenfaces.recognition.setup import Setup
from eigenfaces.recognition.snapshot import until_current
from eigenfaces.sources.inputs import Input
from eigenfaces.sources.names import clean_name


def enrol_vectors(writer: Writer, name: str, vectors: Any, counter_examples: Any) -> Enrolment:
    """See `Gallery.enroll_vectors`."""
    name, path = clean_name(name), writer.database.path

    def attempt() -> Enrolment:
        setup = writer.setup() or _vector_setup(writer)
        if setup.framing:
            raise InputError(f"{path}: holds pictures; vectors need a gallery of their own")
        rows = checked_vectors(vectors)
        others = rows[:0] if counter_examples is None else checked_vectors(counter_examples, rows.shape[1])
        labels = [name] * len(rows) + [None] * len(others)
        inputs = [Input(b"", f"<vector {row + 1}>", label) for row, label in enumerate(labels)]
        intake = Intake(writer, setup, inputs, Enrolment(), may_stage=False)
        for index, row in enumerate(chain(rows, others)):
            intake.take(index, Sample.of(None, row, setup))
        if not len(rows):
            raise InputError(f"no vectors of {name} were given")
        with writer.change() as change:
            checked_vectors(rows[0], change.records.settings().get("length") if change.extractor else None)
            change.records.save_settings({"length": rows.shape[1]})
            intake.admit(change)
            change.configure(writer.options)
            update_model(change)
        return intake.report

    report = until_current(attempt)
    review(writer, report, [], dry_run=False)
    return report


def _vector_setup(writer: Writer) -> Setup:
    settings = writer.settings()
    if settings.features not in (None, VECTORS) and not settings.is_classical:
        raise InputError(f"the method {settings.method} needs pictures; open the gallery without a method")
    return Setup(replace(settings, method=settings.method or VECTORS, features=VECTORS), None, GivenVectors())
