"""Fitting a method, everyone's templates and the calibration in one pass over the crops."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from eigenfaces.errors import InputError, LimitError
from eigenfaces.linalg.rows import Mapper, Rows
from eigenfaces.models.calibration import Calibration
from eigenfaces.models.method import Method, Templates
from eigenfaces.models.rehearsal import Rehearsal, calibrate
from eigenfaces.models.splits import fitted_sample, plan_folds

_CHUNK = 256
_DEFAULT_MEMORY = 2 << 30
# The sample's features, a fold's copy of them, and the solver's work on that copy.
_SAMPLE_COPIES = 4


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
    done = progress or (lambda count: None)
    sample = fitted_sample(labels, _sample_size(kind, crops, memory))
    folds = plan_folds(labels, sample, kind.folds)
    held = np.unique(np.concatenate([sample, *(f.strangers for f in folds), *(f.genuine for f in folds)]))
    features = _describe_all(_Features(kind, crops), held, mapper, done)

    def features_at(indices: np.ndarray) -> np.ndarray:
        return features if len(indices) == len(held) else features[np.searchsorted(held, indices)]

    method = kind.fit(features_at(sample), labels[sample], components, mapper)
    models = []
    for fold in folds:
        kept = np.setdiff1d(sample[~fold.absent[labels[sample]]], fold.genuine)
        renumbered = np.unique(labels[kept], return_inverse=True)[1]
        same = len(kept) == len(sample)
        models.append(method if same else method.fit_like(features_at(kept), renumbered, components))

    starts = np.searchsorted(labels, np.arange(labels[-1] + 2))
    maker = _TemplateMaker(_Features(kind, crops), starts, method, models, folds)
    chunks = list(_chunks(starts))
    is_held = np.isin(np.arange(len(labels)), held)

    def task(people: range) -> tuple[range, np.ndarray, np.ndarray]:
        indices = np.arange(starts[people.start], starts[people.stop])
        return people, is_held[indices], features_at(indices[is_held[indices]])

    made: list[list[np.ndarray | None]] = []
    results = (map if is_held.all() else mapper)(maker, map(task, chunks))
    for people, result in zip(chunks, results, strict=True):
        made += result
        done(int((~is_held[starts[people.start] : starts[people.stop]]).sum()))

    def templates(column: int, without: np.ndarray) -> Templates:
        present = [person for person, row in enumerate(made) if row[column] is not None]
        return Templates.stack(
            [made[person][column] for person in present],
            lambda i: crops[np.setdiff1d(np.arange(*starts[present[i] : present[i] + 2]), without)],
        )

    rehearsals = (
        Rehearsal(
            model,
            templates(column, fold.genuine),
            features_at(fold.genuine),
            np.cumsum(~fold.absent)[labels[fold.genuine]] - 1,
            features_at(fold.strangers),
            labels[fold.strangers],
        )
        for column, (model, fold) in enumerate(zip(models, folds, strict=True), 1)
    )
    calibration = calibrate(method, templates(0, held[:0]), rehearsals, counter_examples)
    return method, calibration, [row[0] for row in made]


@dataclass(frozen=True)
class _Features:
    kind: type[Method]
    crops: Rows

    def __call__(self, indices: np.ndarray) -> np.ndarray:
        return self.kind.describe(np.asarray(self.crops[indices]))


@dataclass(frozen=True)
class _TemplateMaker:
    describe: _Features
    starts: np.ndarray
    method: Method
    models: Sequence[Method]
    folds: Sequence

    def __call__(self, task):
        people, is_known, known = task
        first = self.starts[people.start]
        features = known
        if not is_known.all():
            features = np.empty((len(is_known), *known.shape[1:]), known.dtype)
            features[is_known] = known
            features[~is_known] = self.describe(first + np.flatnonzero(~is_known))
        kept = [~np.isin(first + np.arange(len(features)), fold.genuine) for fold in self.folds]
        made = []
        for person in people:
            span = slice(*(self.starts[person : person + 2] - first))
            row = [self.method.template(features[span])]
            for model, fold, keep in zip(self.models, self.folds, kept, strict=True):
                if fold.absent[person]:
                    row.append(None)
                elif model is self.method and keep[span].all():
                    row.append(row[0])
                else:
                    row.append(model.template(features[span][keep[span]]))
            made.append(row)
        return made


def _describe_all(
    describe: _Features, indices: np.ndarray, mapper: Mapper, done: Callable[[int], None]
) -> np.ndarray:
    parts = []
    for part in mapper(describe, np.split(indices, range(_CHUNK, len(indices), _CHUNK))):
        parts.append(part)
        done(len(part))
    return np.concatenate(parts)


def _chunks(starts: np.ndarray) -> Iterator[range]:
    """Runs of whole people, of about `_CHUNK` pictures each."""
    edges = np.unique([*np.searchsorted(starts, np.arange(0, starts[-1], _CHUNK)), len(starts) - 1])
    return (range(first, last) for first, last in pairwise(edges))


def _sample_size(kind: type[Method], crops: Rows, memory: int | None) -> int:
    each = _SAMPLE_COPIES * kind.describe(np.asarray(crops[:1])).nbytes
    size = min(kind.sample_size, (memory or _DEFAULT_MEMORY) // each)
    if size < min(crops.shape[0], 100):
        raise LimitError("too little memory")
    return size


def _check(crops: Rows, labels: np.ndarray, counter_examples: np.ndarray | None) -> None:
    if len(crops.shape) != 3 or not crops.shape[0] or labels.shape != crops.shape[:1]:
        raise InputError(
            f"expected crops (n, h, w) and labels (n,), n ≥ 1; got {crops.shape} and {labels.shape}"
        )
    if labels[0] != 0 or not np.isin(np.diff(labels), (0, 1)).all():
        raise InputError("labels must ascend from 0 without gaps; sort the crops by person")
    if (
        counter_examples is not None
        and len(counter_examples)
        and counter_examples.shape[1:] != crops.shape[1:]
    ):
        raise InputError(
            f"counter-examples have shape {counter_examples.shape[1:]}, the crops {crops.shape[1:]}"
        )
