"""Fitting a scorer, everyone's templates and the calibration, in one pass over the crops."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from eigenfaces.calibration import measuring
from eigenfaces.calibration.feature_pass import FeaturePass, Variant
from eigenfaces.calibration.folds import Fold, fitted_sample, plan_folds
from eigenfaces.calibration.footprint import affordable_sample
from eigenfaces.calibration.thresholds import Calibration, Source
from eigenfaces.calibration.validation import HeldOut, ValidationFold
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
# From so many people on, they are held out by thirds to correct the model of strangers. Long features make a
# fit slow, so there it takes more people, and one third serves.
_CORRECTING_PARTS, _CORRECTING_PEOPLE = 3, 15
_LONG_FEATURES, _CORRECTING_PEOPLE_IF_LONG = 1000, 50
# With fewer pictures, or fewer people than the extractor's `few_people`, a classical method cannot hold out.
_FEW_PICTURES = 10


@dataclass(frozen=True, eq=False)
class Task:
    """What to fit; see `fit_recogniser`."""

    kind: type[Scorer]
    extractor: Extractor
    features: Rows
    labels: np.ndarray
    crops: Rows | None
    are_faces: bool
    components: int | float | None
    counter_examples: np.ndarray | None
    memory: int | None


def fit_and_calibrate(
    task: Task, workers: Workers, progress: Callable[[int], None] | None
) -> tuple[Scorer, Calibration, list[np.ndarray]]:
    """Only a bounded sample's features are held; the rest stream through."""
    features, labels = task.features, task.labels
    _check(features, labels)
    with serial_blas() if len(labels) <= _SMALL else nullcontext():
        affordable = affordable_sample(task.kind, np.bincount(labels), features, task.components, task.memory)
        sample, source = fitted_sample(labels, affordable), _source(task)
        folds, held = _folds(task, source, sample), np.zeros(len(labels), bool)
        held[
            np.concatenate([sample, *(part for fold in folds for part in (fold.strangers, fold.genuine))])
        ] = True
        described = FeaturePass(task.kind, task.extractor, features, labels, held, workers, progress)
        scorer = task.kind.fit(described.features(sample), labels[sample], task.components)
        rows, validation = _templates_and_folds(task, scorer, described, sample, folds)
        templates = _stacked(task, rows, np.ones(len(labels), bool))
        return scorer, _calibrate(task, source, scorer, templates, validation), rows


def _source(task: Task) -> Source:
    """What should keep strangers out. Held-out people may still turn out too few."""
    if not task.are_faces:
        return "held out"
    if task.kind.has_stranger_model:
        return "model"
    are_few = task.labels[-1] + 1 < task.extractor.few_people or len(task.labels) < _FEW_PICTURES
    return "second opinion" if are_few else "held out"


def _folds(task: Task, source: Source, sample: np.ndarray) -> list[Fold]:
    if source == "model":
        is_long = task.features.shape[1] > _LONG_FEATURES
        if task.labels[-1] + 1 < (_CORRECTING_PEOPLE_IF_LONG if is_long else _CORRECTING_PEOPLE):
            return []
        folds = [fold for fold in plan_folds(task.labels, sample, _CORRECTING_PARTS) if len(fold.strangers)]
        return folds[:1] if is_long else folds
    folds = plan_folds(task.labels, sample, task.kind.folds)
    if source == "second opinion":
        return [fold for fold in folds if len(fold.genuine) and task.extractor.is_pixels]
    return folds


def _templates_and_folds(
    task: Task, scorer: Scorer, described: FeaturePass, sample: np.ndarray, folds: list[Fold]
) -> tuple[list[np.ndarray], Iterator[ValidationFold]]:
    """Everybody's template rows, and each fold with a scorer and templates of its own."""
    labels = task.labels
    condensed = scorer.condense(described.features(sample)) if folds and len(sample) == len(labels) else None
    trial = described if condensed is None else described.with_features(condensed)

    def variant(fold: Fold) -> Variant:
        kept = ~fold.absent[labels]
        kept[fold.genuine] = False
        fitted = sample[kept[sample]]
        if len(fitted) == len(sample):
            return Variant(scorer, kept)
        renumbered = np.unique(labels[fitted], return_inverse=True)[1]
        return Variant(scorer.fit_like(trial.features(fitted), renumbered, task.components), kept)

    def held_out(pictures: np.ndarray, people: np.ndarray) -> HeldOut:
        return HeldOut.of(described.features(pictures), people)._replace(vectors=trial.features(pictures))

    def validation(fold: Fold, variant: Variant, rows: list[np.ndarray]) -> ValidationFold:
        positions = np.cumsum(~fold.absent) - 1
        genuine = held_out(fold.genuine, positions[labels[fold.genuine]])
        strangers = held_out(fold.strangers, labels[fold.strangers])
        return ValidationFold(variant.scorer, _stacked(task, rows, variant.kept), genuine, strangers)

    is_parallel = _TINY < len(labels) <= _SMALL and len(folds) > 1 and not task.memory
    whole = Variant(scorer, np.ones(len(labels), bool))
    variants = list(Threads(None if is_parallel else 1).map(variant, folds))
    if trial is described:
        rows, *fold_rows = described.templates([whole, *variants])
    else:
        rows, fold_rows = described.templates([whole])[0], trial.templates(variants)
    return rows, map(validation, folds, variants, fold_rows)


def _stacked(task: Task, rows: list[np.ndarray], kept: np.ndarray) -> Templates:
    groups = by_label(np.flatnonzero(kept), task.labels[kept])
    return Templates.stack(rows, lambda person: task.extractor.vectors(task.features[groups[person]]))


def _calibrate(
    task: Task, source: Source, scorer: Scorer, templates: Templates, folds: Iterator[ValidationFold]
) -> Calibration:
    extractor, crops = task.extractor, task.crops
    shifted = None if crops is None else partial(_shifted_copies, extractor, crops, task.labels)
    if source == "model":
        calibration = measuring.by_model(scorer, extractor.name, folds)
    elif source == "second opinion":
        moved = shifted if extractor.is_pixels else None
        calibration = measuring.by_second_opinion(scorer, templates, folds, moved, task.features.shape[1])
        calibration = replace(calibration, crop_height=0 if crops is None else crops.shape[1])
    else:
        calibration = measuring.by_held_out(scorer, templates, folds, shifted, are_faces=task.are_faces)
    if task.counter_examples is None or not len(task.counter_examples):
        return calibration
    return measuring.with_counter_examples(
        calibration, scorer, templates, extractor.vectors(task.counter_examples)
    )


def _shifted_copies(extractor: Extractor, crops: Rows, labels: np.ndarray) -> HeldOut:
    """Some people's own crops, moved by a twenty-fifth of their size."""
    chosen = np.concatenate([own[:20] for own in by_label(np.arange(len(labels)), labels)[:10]])
    height, width = crops.shape[1:]
    step = max(1, round(min(height, width) / 25))
    padded = np.pad(crops[chosen], ((0, 0), (step, step), (step, step)), mode="edge")
    corners = step * np.array([(0, 1), (2, 1), (1, 0), (1, 2)])
    moved = np.concatenate([padded[:, top : top + height, left : left + width] for top, left in corners])
    return HeldOut.of(extractor.vectors(extractor.describe(moved)), np.tile(labels[chosen], 4))


def _check(features: Rows, labels: np.ndarray) -> None:
    if len(features.shape) != 2 or 0 in features.shape or labels.shape != features.shape[:1]:
        raise InputError(f"expected features (n, d) and labels (n,), not {features.shape} and {labels.shape}")
    steps = np.diff(labels)
    if labels[0] != 0 or ((steps != 0) & (steps != 1)).any():
        raise InputError("labels must ascend from 0 without gaps; sort the features by person")
