"""Which pictures are enrolled and which are asked about. Each is a probe at most once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eigenfaces.errors import InputError, LimitError

# Leaving one out fits a model for each picture.
MAX_LEAVE_ONE_OUT = 5000

_ALWAYS_ENROLLED = -1


@dataclass(frozen=True, eq=False)
class Splits:
    """Picture i is a probe in fold `probe_fold[i]`, and is enrolled in the others if `enrollable[i]`."""

    probe_fold: np.ndarray
    enrollable: np.ndarray
    description: str
    strangers: Sequence[int] = ()

    @property
    def folds(self) -> int:
        return int(self.probe_fold.max()) + 1

    def enrolled(self, fold: int) -> list[int]:
        return np.flatnonzero(self.enrollable & (self.probe_fold != fold)).tolist()

    def probes(self, fold: int) -> list[int]:
        return np.flatnonzero(self.probe_fold == fold).tolist()

    def with_strangers(self, is_stranger: np.ndarray) -> "Splits":
        """Insert pictures that are never enrolled where this mask is true, dealt out over the folds."""
        probe_fold, enrollable = np.empty(len(is_stranger), int), np.zeros(len(is_stranger), bool)
        probe_fold[~is_stranger], enrollable[~is_stranger] = self.probe_fold, self.enrollable
        probe_fold[is_stranger] = np.arange(is_stranger.sum()) % max(1, self.folds)
        return Splits(probe_fold, enrollable, self.description, np.flatnonzero(is_stranger).tolist())


def given(enrolled: int, probes: int) -> Splits:
    """The first pictures are enrolled and the rest are probes."""
    probe_fold = np.repeat([_ALWAYS_ENROLLED, 0], [enrolled, probes])
    return Splits(probe_fold, probe_fold != 0, "Given lists")


def first_n(labels: Sequence[str], count: int, seed: int | None = None) -> Splits:
    """Enrol each person's first pictures: in the source's order or, with a seed, after a shuffle."""
    probe_fold, random = np.zeros(len(labels), int), np.random.default_rng(seed)
    for own in _by_person(labels):
        probe_fold[(own if seed is None else random.permutation(own))[:count]] = _ALWAYS_ENROLLED
    if probe_fold.all():
        raise InputError(
            f"nobody has more than {count} pictures, so none is left to test; enrol fewer (--first)"
        )
    which = "The first" if seed is None else "A random"
    return Splits(probe_fold, probe_fold != 0, f"{which} {count} of each person's pictures enrolled")


def k_fold(labels: Sequence[str], count: int, seed: int) -> Splits:
    """Shuffle each person's pictures and deal them out, so that folds are alike in size and in people."""
    if count > len(labels):
        raise InputError(
            f"{count} folds need as many pictures, but there are {len(labels)}; use fewer (--folds)"
        )
    random, probe_fold = np.random.default_rng(seed), np.empty(len(labels), int)
    dealt = np.concatenate([random.permutation(own) for own in _by_person(labels)])
    probe_fold[dealt] = np.arange(len(labels)) % count
    return Splits(probe_fold, np.ones(len(labels), bool), f"{count}-fold cross-validation, seed {seed}")


def leave_one_out(labels: Sequence[str]) -> Splits:
    if len(labels) > MAX_LEAVE_ONE_OUT:
        raise LimitError(
            f"leaving one out would fit {len(labels):,} models, "
            f"past the limit of {MAX_LEAVE_ONE_OUT:,}; use --folds"
        )
    return Splits(np.arange(len(labels)), np.ones(len(labels), bool), "Leave one out")


def draw_people(labels: Sequence[str], count: int, seed: int) -> set[str]:
    """The people who are to play strangers."""
    people = sorted(set(labels))
    if count >= len(people):
        raise InputError(
            f"holding out {count} of {len(people)} people leaves nobody to enrol; hold out fewer"
        )
    return {people[index] for index in np.random.default_rng(seed).permutation(len(people))[:count]}


def _by_person(labels: Sequence[str]) -> list[list[int]]:
    owned: dict[str, list[int]] = {}
    for index, label in enumerate(labels):
        owned.setdefault(label, []).append(index)
    return [owned[label] for label in sorted(owned)]
