"""Fitting a method, everyone's templates and the calibration, in one pass over the crops."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial

import numpy as np

from eigenfaces.calibration.feature_pass import CropPass, Variant
from eigenfaces.calibration.folds import Fold, fitted_sample, plan_folds
from eigenfaces.calibration.footprint import affordable_sample
from eigenfaces.calibration.thresholds import Calibration
from eigenfaces.calibration.validation import Rehearsal, calibrate
from eigenfaces.errors import InputError
from eigenfaces.linalg.rows import Rows
from eigenfaces.models.method import Method, Templates
from eigenfaces.runtime.threads import Mapper, ThreadMapper, serial_blas, thread_count
from eigenfaces.sampling import by_label

# BLAS shares out a small gallery's products badly, and its idle threads stall a busy machine. So it keeps to
# one thread there, and the folds run side by side instead, unless they are too tiny for that to pay.
_TINY, _SMALL = 40, 1000


def fit_and_calibrate(
    kind: type[Method],
    crops: Rows,
    labels: np.ndarray,
    components: int | float | None,
    counter_examples: np.ndarray | None,
    memory: int | None,
    mapper: Mapper,
    progress: Callable[[int], None] | None,
) -> tuple[Method, Calibration, list[np.ndarray]]:
    """See `fit_recogniser`. Only a bounded sample's features are held; the rest stream through."""
    _check(crops, labels, counter_examples)
    with serial_blas() if len(labels) <= _SMALL else nullcontext():
        affordable = affordable_sample(kind, np.bincount(labels), crops.shape[1:], components, memory)
        sample = fitted_sample(labels, affordable)
        folds = plan_folds(labels, sample, kind.folds)
        held = np.zeros(len(labels), bool)
        held[
            np.concatenate([sample, *(fold.strangers for fold in folds), *(fold.genuine for fold in folds)])
        ] = True
        source = CropPass(kind, crops, labels, held, mapper, progress)

        method = kind.fit(source.features(sample), labels[sample], components)
        condensed = method.condense(source.features(sample)) if folds and len(sample) == len(labels) else None
        trial = source if condensed is None else source.with_features(condensed)

        def variant(fold: Fold) -> Variant:
            kept = ~fold.absent[labels]
            kept[fold.genuine] = False
            fitted = sample[kept[sample]]
            if len(fitted) == len(sample):
                return Variant(method, kept)
            renumbered = np.unique(labels[fitted], return_inverse=True)[1]
            return Variant(method.fit_like(trial.features(fitted), renumbered, components), kept)

        side_by_side = ThreadMapper(thread_count() if _TINY < len(labels) <= _SMALL and not memory else 1)
        variants = [Variant(method, np.ones(len(labels), bool)), *side_by_side(variant, folds)]
        if trial is source:
            rows = source.templates(variants)
        else:
            rows = source.templates(variants[:1]) + trial.templates(variants[1:])

        def templates(number: int) -> Templates:
            pictures = np.flatnonzero(variants[number].kept)
            groups = by_label(pictures, labels[pictures])
            return Templates.stack(rows[number], partial(_crops_of, crops, groups))

        def rehearsal(number: int, fold: Fold) -> Rehearsal:
            positions = np.cumsum(~fold.absent) - 1
            return Rehearsal(
                variants[number].method,
                templates(number),
                trial.features(fold.genuine),
                positions[labels[fold.genuine]],
                trial.features(fold.strangers),
                labels[fold.strangers],
            )

        rehearsals = (rehearsal(number, fold) for number, fold in enumerate(folds, 1))
        return method, calibrate(method, templates(0), rehearsals, counter_examples), rows[0]


def _crops_of(crops: Rows, groups: list[np.ndarray], person: int) -> np.ndarray:
    return crops[groups[person]]


def _check(crops: Rows, labels: np.ndarray, counter_examples: np.ndarray | None) -> None:
    if len(crops.shape) != 3 or 0 in crops.shape or labels.shape != crops.shape[:1]:
        raise InputError(
            f"expected at least one crop (n, h, w) and labels (n,), not {crops.shape} and {labels.shape}"
        )
    steps = np.diff(labels)
    if labels[0] != 0 or ((steps != 0) & (steps != 1)).any():
        raise InputError("labels must ascend from 0 without gaps; sort the crops by person")
    if (
        counter_examples is not None
        and len(counter_examples)
        and counter_examples.shape[1:] != crops.shape[1:]
    ):
        raise InputError(
            f"the counter-examples have shape {counter_examples.shape[1:]}, the crops {crops.shape[1:]}"
        )
