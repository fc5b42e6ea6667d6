"""Fitting a scorer, everyone's templates and the calibration, in one pass over the crops."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial

import numpy as np

from eigenfaces.calibration.feature_pass import FeaturePass, Variant
from eigenfaces.calibration.folds import Fold, fitted_sample, plan_folds
from eigenfaces.calibration.footprint import affordable_sample
from eigenfaces.calibration.thresholds import Calibration
from eigenfaces.calibration.validation import Rehearsal, calibrate
from eigenfaces.errors import InputError
from eigenfaces.features.extractor import Extractor
from eigenfaces.linalg.rows import Rows
from eigenfaces.models.scorer import Scorer, Templates
from eigenfaces.runtime.blas import serial_blas
from eigenfaces.runtime.workers import Threads, Workers
from eigenfaces.sampling import by_label

# BLAS shares out a small gallery's products badly, and its idle threads stall a busy machine. So it keeps to
# one thread there, and the folds run side by side instead, unless they are too tiny for that to pay.
_TINY, _SMALL = 40, 1000


def fit_and_calibrate(
    kind: type[Scorer],
    extractor: Extractor,
    features: Rows,
    labels: np.ndarray,
    crops: Rows | None,
    components: int | float | None,
    counter_examples: np.ndarray | None,
    memory: int | None,
    workers: Workers,
    progress: Callable[[int], None] | None,
) -> tuple[Scorer, Calibration, list[np.ndarray]]:
    """See `fit_recogniser`. Only a bounded sample's features are held; the rest stream through."""
    _check(features, labels)
    with serial_blas() if len(labels) <= _SMALL else nullcontext():
        affordable = affordable_sample(kind, np.bincount(labels), features, components, memory)
        sample = fitted_sample(labels, affordable)
        folds = plan_folds(labels, sample, kind.folds)
        held = np.zeros(len(labels), bool)
        held[
            np.concatenate([sample, *(fold.strangers for fold in folds), *(fold.genuine for fold in folds)])
        ] = True
        source = FeaturePass(extractor, features, labels, held, workers, progress)

        scorer = kind.fit(source.features(sample), labels[sample], components)
        condensed = scorer.condense(source.features(sample)) if folds and len(sample) == len(labels) else None
        trial = source if condensed is None else source.with_features(condensed)

        def variant(fold: Fold) -> Variant:
            kept = ~fold.absent[labels]
            kept[fold.genuine] = False
            fitted = sample[kept[sample]]
            if len(fitted) == len(sample):
                return Variant(scorer, kept)
            renumbered = np.unique(labels[fitted], return_inverse=True)[1]
            return Variant(scorer.fit_like(trial.features(fitted), renumbered, components), kept)

        side_by_side = Threads(None if _TINY < len(labels) <= _SMALL and not memory else 1).map
        variants = [Variant(scorer, np.ones(len(labels), bool)), *side_by_side(variant, folds)]
        if trial is source:
            rows = source.templates(variants)
        else:
            rows = source.templates(variants[:1]) + trial.templates(variants[1:])

        def templates(number: int) -> Templates:
            pictures = np.flatnonzero(variants[number].kept)
            groups = by_label(pictures, labels[pictures])
            return Templates.stack(rows[number], lambda person: extractor.vectors(features[groups[person]]))

        def rehearsal(number: int, fold: Fold) -> Rehearsal:
            positions = np.cumsum(~fold.absent) - 1
            return Rehearsal(
                variants[number].scorer,
                templates(number),
                trial.features(fold.genuine),
                positions[labels[fold.genuine]],
                trial.features(fold.strangers),
                labels[fold.strangers],
            )

        rehearsals = (rehearsal(number, fold) for number, fold in enumerate(folds, 1))
        against = None if counter_examples is None else extractor.vectors(counter_examples)
        shifted = partial(_shifted_copies, extractor, crops, labels) if crops is not None else None
        return scorer, calibrate(scorer, templates(0), rehearsals, against, shifted), rows[0]


def _shifted_copies(extractor: Extractor, crops: Rows, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The vectors of some people's own crops moved by a twenty-fifth of their size, and whose each is."""
    chosen = np.concatenate([own[:20] for own in by_label(np.arange(len(labels)), labels)[:10]])
    height, width = crops.shape[1:]
    step = max(1, round(min(height, width) / 25))
    padded = np.pad(crops[chosen], ((0, 0), (step, step), (step, step)), mode="edge")
    corners = step * np.array([(0, 1), (2, 1), (1, 0), (1, 2)])
    moved = np.concatenate([padded[:, top : top + height, left : left + width] for top, left in corners])
    return extractor.vectors(extractor.describe(moved)), np.tile(labels[chosen], 4)


def _check(features: Rows, labels: np.ndarray) -> None:
    if len(features.shape) != 2 or 0 in features.shape or labels.shape != features.shape[:1]:
        raise InputError(f"expected features (n, d) and labels (n,), not {features.shape} and {labels.shape}")
    steps = np.diff(labels)
    if labels[0] != 0 or ((steps != 0) & (steps != 1)).any():
        raise InputError("labels must ascend from 0 without gaps; sort the features by person")
