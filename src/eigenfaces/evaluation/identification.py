"""Evaluating on labelled pictures or vectors: enrol some, and ask who the others are."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.evaluation import listing, splits
from eigenfaces.evaluation.contenders import Components, Contenders, Names, each
from eigenfaces.evaluation.cutting import cut_all
from eigenfaces.evaluation.listing import Labelled
from eigenfaces.evaluation.results import Evaluation
from eigenfaces.evaluation.rounds import DEFAULT_RANK, run_splits
from eigenfaces.methods import VECTORS
from eigenfaces.runtime.progress import Progress
from eigenfaces.sources.inputs import Failure

DEFAULT_FOLDS = 5


def evaluate(
    sources: Labelled,
    labels: Sequence[Any] | np.ndarray | None = None,
    *,
    folds: int | None = None,
    first: int | Iterable[int] | None = None,
    leave_one_out: bool = False,
    probes: Labelled | None = None,
    strangers: Labelled | None = None,
    hold_out: int = 0,
    repeats: int = 1,
    seed: int = 0,
    methods: Names = None,
    features: Names = None,
    components: Components = None,
    rank: int = DEFAULT_RANK,
    crops: bool = False,
    photos: bool = False,
    size: tuple[int, int] | None = None,
    false_accept_rate: float | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Measure each method on folders, lists or `{name: images}`, or on pictures or vectors with `labels`.

    Choose at most one split: `folds` (5 by default), each person's `first` pictures, `leave_one_out`, or
    `probes`, for which all of `sources` is enrolled. `strangers`, and `hold_out` people drawn from the
    sources, are never enrolled. `repeats` draws the split anew so many times. `methods`, `features`,
    `components` and `first` each take one value or several. The other options are those of `Gallery`.
    """
    firsts = each(first)
    _check_counts(2, folds=folds)
    _check_counts(0, hold_out=hold_out, seed=seed)
    for count in firsts:
        _check_counts(1, first=count, rank=rank, repeats=repeats)
    if sum((folds is not None, firsts != [None], leave_one_out, probes is not None)) > 1:
        raise InputError("choose one of folds, first, leave_one_out and probes")
    if repeats > 1 and (leave_one_out or probes is not None) and not hold_out:
        raise InputError("this split is the same every time, so there is nothing to repeat")
    contenders = Contenders.of(methods, features, components, crops, photos, size, false_accept_rate)

    is_vectors = VECTORS in (*contenders.features, *contenders.methods) or listing.holds_vectors(
        sources, labels, probes is not None
    )
    list_inputs, failures = listing.list_vectors if is_vectors else listing.list_pictures, list[Failure]()
    listed = list_inputs(sources, labels, failures, True)
    asked = [] if probes is None else list_inputs(probes, None, failures, True)
    outsiders = [] if strangers is None else list_inputs(strangers, None, failures, False)
    inputs, names = listed + asked + outsiders, [str(item.label) for item in listed]

    def draw(count: int | None, seed: int) -> splits.Splits:
        held_out = splits.draw_people(names, hold_out, seed)
        is_member = [name not in held_out for name in names]
        members = [name for name in names if name not in held_out]
        enrolled = set(members)
        if known := next((item for item in outsiders if item.label in enrolled), None):
            raise InputError(f"{known.file}: is among the strangers, but its label {known.label} is enrolled")
        if probes is not None:
            split = splits.given(len(members), len(asked))
        elif count is not None:
            split = splits.first_n(members, count, seed if repeats > 1 else None)
        elif leave_one_out:
            split = splits.leave_one_out(members)
        else:
            split = splits.k_fold(members, folds or min(DEFAULT_FOLDS, max(2, len(members))), seed)
        return split.with_strangers(~np.array(is_member + [True] * len(asked) + [False] * len(outsiders)))

    with _naming_one_of(failures):
        plan = {count: [draw(count, seed + repeat) for repeat in range(repeats)] for count in firsts}
        if is_vectors:
            listing.check_lengths(inputs)
            setups, notes = contenders.for_vectors(), list[str]()
        else:
            setups, notes = contenders.for_pictures([inputs[at] for at in plan[firsts[0]][0].enrolled(0)])
        found = run_splits(inputs, cut_all(inputs, setups, progress), plan, setups, rank, progress)
    return replace(found, failures=(*failures, *found.failures), notes=(*notes, *found.notes))


def _check_counts(least: int, **counts: Any) -> None:
    for name, value in counts.items():
        if value is not None and not (isinstance(value, Integral) and int(value) >= least):
            raise InputError(f"{name} is {value!r}, but must be a whole number from {least}")


@contextmanager
def _naming_one_of(failures: list[Failure]) -> Iterator[None]:
    """Too few pictures may be the symptom of those that were left out, so an error names one of them too."""
    try:
        yield
    except InputError as error:
        if failures:
            error.args = (f"{error} ({len(failures):,} left out, such as {failures[0].message})",)
        raise
