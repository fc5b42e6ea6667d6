"""Sorting unlabelled faces into people, without being told how many there are.

This is average linkage. The mean dot product between two sets of vectors is the dot product of their means,
so a cluster needs only its sum, and no matrix of all pairs is held. In each round every cluster finds its
nearest, a block at a time, and the pairs are joined from the most alike down.
"""

import heapq
from collections.abc import Iterator

import numpy as np

UNGROUPED = -1

_BLOCK_VALUES = 1 << 24
# Mirrors and collages show a person twice, so two clusters may share this much of the smaller one's photos.
_SHARED_PHOTOS = 0.1
# As a share of the threshold: how far a face may fall short of it in its group, and must lead any other.
_MARGIN = 0.1


def cluster(
    vectors: np.ndarray,
    likeness: float,
    photos: np.ndarray | None = None,
    penalties: np.ndarray | None = None,
    chance: float = 0.0,
) -> np.ndarray:
    """A group (n,) for each vector (n, d), numbered from 0 by falling size, or UNGROUPED.

    Two faces are as alike as their dot product, less the product of their `penalties` (n,). Groups join
    while their mean likeness reaches `likeness`. No group has two faces of one of the `photos` (n,). Single
    faces are UNGROUPED, and so are those that fit their group badly or another one nearly as well.

    Among many faces, some strangers look alike by chance. So a face in a group with k others needs
    `chance` · ln(n) / k more likeness to them.
    """
    count = len(vectors)
    if count < 2:
        return np.full(count, UNGROUPED)
    photos = np.arange(count) if photos is None else np.asarray(photos)
    rows = np.empty((count, vectors.shape[1] + 1), np.float32)
    rows[:, :-1], rows[:, -1] = vectors, 0 if penalties is None else penalties
    forest = _Forest(rows, photos)
    active = np.arange(count)
    while len(active) > 1:
        pairs = list(forest.nearest_pairs(active, likeness))
        # A joined cluster is no nearer than the nearer of its parts, so a cluster with no pair is finished.
        active = np.array([first for _, first, _ in pairs], int)
        if not forest.join(pairs, likeness):
            break
        active = np.unique([forest.root(member) for member in active.tolist()])
    labels = _by_size(np.array([forest.root(face) for face in range(count)]))
    return _by_size(_without_doubtful(rows, labels, photos, likeness, chance * np.log(count)))


class _Forest:
    """Disjoint clusters. Each is known by one member, its root, which holds its mean, size and photos."""

    def __init__(self, rows: np.ndarray, photos: np.ndarray) -> None:
        self._means, self._sizes = rows.copy(), [1] * len(rows)
        self._parents = list(range(len(rows)))
        self._photos = [{photo} for photo in photos.tolist()]

    def root(self, member: int) -> int:
        parents = self._parents
        while parents[member] != member:
            parents[member] = member = parents[parents[member]]
        return member

    def nearest_pairs(self, roots: np.ndarray, least: float) -> Iterator[tuple[float, int, int]]:
        """For each cluster with a neighbour that it may join: minus their likeness, and the two roots."""
        means, names = self._means[roots], roots.tolist()
        for start, block in _likeness_blocks(means, means):
            np.fill_diagonal(block[:, start:], -np.inf)
            for first, row in zip(names[start : start + len(block)], block, strict=True):
                while row[nearest := row.argmax()] >= least:
                    if self._may_join(first, names[nearest]):
                        yield -float(row[nearest]), first, names[nearest]
                        break
                    row[nearest] = -np.inf

    def join(self, pairs: list[tuple[float, int, int]], least: float) -> int:
        """Join the most alike first. A pair whose clusters have grown meanwhile waits for its new turn."""
        heapq.heapify(pairs)
        joined = 0
        while pairs:
            _, first, second = heapq.heappop(pairs)
            first, second = self.root(first), self.root(second)
            if first == second:
                continue
            one, other = self._means[first], self._means[second]
            likeness = float(one @ other - 2 * one[-1] * other[-1])
            if likeness < least or not self._may_join(first, second):
                continue
            if pairs and -likeness > pairs[0][0]:
                heapq.heappush(pairs, (-likeness, first, second))
            else:
                self._merge(*sorted((first, second), key=self._sizes.__getitem__))
                joined += 1
        return joined

    def _may_join(self, first: int, second: int) -> bool:
        one, other = self._photos[first], self._photos[second]
        return len(one & other) <= _SHARED_PHOTOS * min(len(one), len(other))

    def _merge(self, small: int, large: int) -> None:
        self._parents[small] = large
        self._sizes[large] += self._sizes[small]
        share = self._sizes[small] / self._sizes[large]
        self._means[large] += share * (self._means[small] - self._means[large])
        self._photos[large] |= self._photos[small]
        self._photos[small].clear()


def _likeness_blocks(rows: np.ndarray, others: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """The likeness of `rows[start:]` to all `others`, in one reused block. The last column is the penalty."""
    step = max(1, _BLOCK_VALUES // len(others))
    buffer = np.empty((min(step, len(rows)), len(others)), np.float32)
    for start in range(0, len(rows), step):
        part = rows[start : start + step].copy()
        part[:, -1] *= -1
        yield start, np.matmul(part, others.T, out=buffer[: len(part)])


def _without_doubtful(
    rows: np.ndarray, labels: np.ndarray, photos: np.ndarray, least: float, pair_excess: float
) -> np.ndarray:
    """Take out faces that fit their group badly or another nearly as well, and repeats of one photo."""
    members = np.flatnonzero(labels != UNGROUPED)
    if not len(members):
        return labels
    rows, own = rows[members], labels[members]
    sizes = np.bincount(own)
    means = np.zeros((len(sizes), rows.shape[1]), np.float32)
    np.add.at(means, own, rows)
    means /= sizes[:, None]
    fit, rival = np.empty((2, len(members)), np.float32)
    for start, block in _likeness_blocks(rows, means):
        part = slice(start, start + len(block))
        cells = np.arange(len(block)), own[part]
        fit[part] = block[cells]
        block[cells] = -np.inf
        rival[part] = block.max(axis=1)
    # A group's mean includes the face itself, so its likeness to itself is taken out again.
    itself = np.vecdot(rows, rows) - 2 * rows[:, -1] ** 2
    fit = (fit * sizes[own] - itself) / (sizes[own] - 1)
    margin = _MARGIN * least
    is_kept = (fit >= least - margin + pair_excess / (sizes[own] - 1)) & (fit >= rival + margin)
    best_first = np.argsort(-fit, kind="stable")
    _, firsts = np.unique(np.column_stack([own, photos[members]])[best_first], axis=0, return_index=True)
    kept = best_first[firsts][is_kept[best_first[firsts]]]
    result = np.full(len(labels), UNGROUPED)
    result[members[kept]] = own[kept]
    return result


def _by_size(labels: np.ndarray) -> np.ndarray:
    """Renumber from the largest group down; equals go by their first face. Single faces become UNGROUPED."""
    values, firsts, inverse, sizes = np.unique(
        labels, return_index=True, return_inverse=True, return_counts=True
    )
    sizes[values == UNGROUPED] = 0
    return np.where(sizes > 1, np.argsort(np.lexsort((firsts, -sizes))), UNGROUPED)[inverse]
