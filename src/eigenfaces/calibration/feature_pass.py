"""Reading and describing each crop once, on threads or on a cluster, however many models need it."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from eigenfaces.features.extractor import Extractor
from eigenfaces.linalg.rows import Rows
from eigenfaces.models.scorer import Scorer
from eigenfaces.runtime.workers import THREADS, Threads, Workers

# Pictures in a task: few for threads, to share small jobs evenly, and more for pixels or a cluster.
_SMALL_TASK, _LARGE_TASK = 32, 256


class Variant(NamedTuple):
    """A fitted scorer and the pictures that its templates are made from."""

    scorer: Scorer
    kept: np.ndarray  # (n,) bool


class _Task(NamedTuple):
    edges: np.ndarray  # where each of a run of people's pictures start, and where the last one's end
    held: np.ndarray  # which of those pictures are described already
    features: np.ndarray  # of those that are


class FeaturePass:
    """Describes the `held` crops at once and keeps their features; the rest stream into templates."""

    def __init__(
        self,
        kind: type[Scorer],
        extractor: Extractor,
        features: Rows,
        labels: np.ndarray,
        held: np.ndarray,
        workers: Workers,
        progress: Callable[[int], None] | None,
    ) -> None:
        self._describe = partial(_describe, kind, extractor, features)
        self._starts = np.searchsorted(labels, np.arange(labels[-1] + 2))
        self._held, self._indices = held, np.flatnonzero(held)
        self._progress = progress or (lambda count: None)
        pixels = extractor.is_pixels or isinstance(features, np.ndarray)
        self._step = _LARGE_TASK if workers.is_remote or pixels else _SMALL_TASK
        threaded = not pixels and len(labels) > self._step
        self._here = (THREADS if threaded else Threads(1)).map
        self._mapper = (
            workers.map if workers.is_remote and not isinstance(features, np.ndarray) else self._here
        )

        tasks = np.split(self._indices, range(self._step, len(self._indices), self._step))
        done = 0
        for part in (map if pixels else self._mapper)(self._describe, tasks):
            if not done:
                self._features = np.empty((len(self._indices), *part.shape[1:]), part.dtype)
            self._features[done : done + len(part)] = part
            done += len(part)
            self._progress(len(part))

    def features(self, indices: np.ndarray) -> np.ndarray:
        """The features of held crops, by ascending indices."""
        places = np.searchsorted(self._indices, indices)
        if len(places) and places[-1] - places[0] == len(places) - 1:
            return self._features[places[0] : places[-1] + 1]
        return self._features[places]

    def with_features(self, features: np.ndarray) -> Self:
        """The same pass with other features in place of the held ones."""
        other = copy(self)
        other._features = features
        return other

    def templates(self, variants: Sequence[Variant]) -> list[list[np.ndarray]]:
        """For each variant, the template rows of each person who has a picture in it."""
        cuts = np.searchsorted(self._starts, np.arange(0, self._starts[-1], self._step))
        tasks = []
        for first, last in pairwise(sorted({*cuts.tolist(), len(self._starts) - 1})):
            edges = self._starts[first : last + 1]
            held = self._held[edges[0] : edges[-1]]
            tasks.append(_Task(edges, held, self.features(edges[0] + np.flatnonzero(held))))
        mapper = self._here if self._held.all() else self._mapper
        rows: list[list[np.ndarray]] = [[] for _ in variants]
        for task, made in zip(
            tasks, mapper(partial(_make_templates, self._describe, variants), tasks), strict=True
        ):
            for collected, part in zip(rows, made, strict=True):
                collected += part
            if fresh := len(task.held) - len(task.features):
                self._progress(fresh)
        return rows


def _describe(kind: type[Scorer], extractor: Extractor, features: Rows, indices: np.ndarray) -> np.ndarray:
    return kind.input_of(extractor, features[indices])


def _make_templates(
    describe: Callable[[np.ndarray], np.ndarray], variants: Sequence[Variant], task: _Task
) -> list[list[np.ndarray]]:
    first, features = task.edges[0], task.features
    if not task.held.all():
        features = np.empty((len(task.held), *features.shape[1:]), features.dtype)
        features[task.held] = task.features
        features[~task.held] = describe(first + np.flatnonzero(~task.held))
    made: list[list[np.ndarray]] = []
    spans = list(pairwise(task.edges.tolist()))
    for scorer, kept in variants:
        # If the first variant is the whole gallery, its rows serve wherever another changes nothing.
        reusable = bool(made) and scorer is variants[0].scorer and variants[0].kept.all()
        rows = {i: made[0][i] for i, (start, stop) in enumerate(spans) if reusable and kept[start:stop].all()}
        groups = {
            i: features[start - first : stop - first][kept[start:stop]]
            for i, (start, stop) in enumerate(spans)
            if i not in rows and kept[start:stop].any()
        }
        if groups:
            rows.update(zip(groups, scorer.templates(list(groups.values())), strict=True))
        made.append([rows[i] for i in sorted(rows)])
    return made
