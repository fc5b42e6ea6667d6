"""Evaluating on labelled pictures: enrol some, and ask who the others are."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeAlias

from eigenfaces.errors import InputError
from eigenfaces.evaluation import splits
from eigenfaces.evaluation.cutting import Cutter
from eigenfaces.evaluation.options import Components, Methods, check_counts, contenders
from eigenfaces.evaluation.results import Evaluation
from eigenfaces.evaluation.rounds import DEFAULT_RANK, run_splits
from eigenfaces.methods import DEFAULT_METHOD
from eigenfaces.runtime.progress import Progress
from eigenfaces.sources.inputs import Failure, Images, Input, gather
from eigenfaces.sources.names import clean_name

Labelled: TypeAlias = Images | Mapping[str, Images]

DEFAULT_FOLDS = 5


def evaluate(
    sources: Labelled,
    *,
    folds: int | None = None,
    first: int | None = None,
    leave_one_out: bool = False,
    probes: Labelled | None = None,
    strangers: Labelled | None = None,
    hold_out: int = 0,
    seed: int = 0,
    methods: Methods = DEFAULT_METHOD,
    components: Components = None,
    rank: int = DEFAULT_RANK,
    crops: bool = False,
    photos: bool = False,
    size: tuple[int, int] | None = None,
    false_accept_rate: float | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Measure each method, with each count of components, on folders, lists or `{name: images}`.

    Choose at most one split: `folds` (5 by default), each person's `first` pictures, `leave_one_out`, or
    `probes`, for which all of `sources` is enrolled. `strangers`, and `hold_out` people drawn from the
    sources, are never enrolled. The other options are those of `Gallery`.
    """
    check_counts(folds=(folds, 2), first=(first, 1), hold_out=(hold_out, 0), seed=(seed, 0), rank=(rank, 1))
    if sum((folds is not None, first is not None, leave_one_out, probes is not None)) > 1:
        raise InputError("choose one of folds, first, leave_one_out and probes")
    settings = contenders(methods, components, crops, photos, size, false_accept_rate)

    failures: list[Failure] = []
    listed = _list(sources, failures)
    asked = [] if probes is None else _list(probes, failures)
    outsiders = [] if strangers is None else _list(strangers, failures, needs_labels=False)
    with _beside(failures):
        held_out = splits.draw_people(_labels(listed), hold_out, seed)
        members = [picture for picture in listed if picture.label not in held_out]
        labels = _labels(members)
        names = set(labels)
        if known := next((picture for picture in outsiders if picture.label in names), None):
            raise InputError(f"{known.file}: is among the strangers, but its label {known.label} is enrolled")

        if probes is not None:
            plan = splits.given(len(members), len(asked))
        elif first is not None:
            plan = splits.first_n(labels, first)
        elif leave_one_out:
            plan = splits.leave_one_out(labels)
        else:
            plan = splits.k_fold(labels, folds or min(DEFAULT_FOLDS, max(2, len(labels))), seed)
        outsiders += [picture for picture in listed if picture.label in held_out]
        cutter = Cutter(members + asked + outsiders, progress)
        found = run_splits(cutter, plan.with_strangers(len(outsiders)), settings, rank, progress)

    notes = list(found.notes)
    unmatched = {trial.probe.label for trial in found.results[0].trials if trial.is_stranger}
    if unmatched := unmatched - {picture.label for picture in outsiders}:
        example = min(map(str, unmatched))
        notes.append(
            f"Labels with no picture to enrol count as strangers: {len(unmatched):,}, such as {example}."
        )
    return replace(found, failures=(*failures, *found.failures), notes=tuple(notes))


@contextmanager
def _beside(failures: list[Failure]) -> Iterator[None]:
    """Too few pictures may be the symptom of those that were left out, so an error names one of them too."""
    try:
        yield
    except InputError as error:
        if failures:
            error.args = (f"{error} ({len(failures):,} left out, such as {failures[0].message})",)
        raise


def _labels(pictures: list[Input]) -> list[str]:
    return [picture.label or "" for picture in pictures]


def _list(sources: Labelled, failures: list[Failure], *, needs_labels: bool = True) -> list[Input]:
    """The usable pictures, of which there must be one. The rest are added to `failures`."""
    pictures, before = [], len(failures)
    for name, images in sources.items() if isinstance(sources, Mapping) else [(None, sources)]:
        inputs = gather(images)
        failures += inputs.failures
        for image, file, label, _ in inputs.pictures:
            if name is not None:
                label = clean_name(str(name))
                file = f"{label}/{file}" if file.startswith("<") else file
            if label is None and needs_labels:
                advice = "use a folder for each person, or a list of path;label lines"
                failures.append(Failure(file, f"{file}: nothing says who this is; {advice}"))
            else:
                pictures.append(Input(image, file, label))
    if not pictures:
        raise InputError(failures[before].message if failures[before:] else "no pictures were given")
    return pictures
