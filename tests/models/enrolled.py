"""A recogniser with its people in memory, for the tests of the methods."""

from typing import NamedTuple

import numpy as np

from eigenfaces.calibration.recogniser import Recogniser, fit_recogniser
from eigenfaces.models.scorer import Templates

CLASSICAL = ("eigenfaces", "subspaces", "fisherfaces")


class Enrolled(NamedTuple):
    recogniser: Recogniser
    templates: Templates

    def judge(self, crops, rate=0.01):
        return self.recogniser.judge(crops, self.templates, rate)

    def names(self, crops, rate=0.01):
        """Each crop's person, or −1."""
        found = self.judge(crops, rate)
        best = found.scores.argmax(axis=1)
        return np.where(found.is_face & (found.scores.max(axis=1) >= found.thresholds[best]), best, -1)


def enrolled(method, crops, labels, **options):
    recogniser, rows = fit_recogniser(method, crops, labels, **options)
    return Enrolled(recogniser, Templates.stack(rows, lambda person: crops[np.flatnonzero(labels == person)]))


def split(att_crops, people, each):
    """The first pictures of the first people who have more, their labels, and likewise the other pictures."""
    groups = [crops for crops in att_crops.values() if len(crops) > each][:people]
    parts = [group[:each] for group in groups], [group[each:] for group in groups]
    labels = [np.repeat(np.arange(people), [len(group) for group in part]) for part in parts]
    return np.concatenate(parts[0]), labels[0], np.concatenate(parts[1]), labels[1]


def generated(people, each, seed=0, side=16, noise=8):
    """Crops (people, each, side, side): a person is a point in a space of 20 patterns, and varies in it."""
    patterns = np.random.default_rng(99).normal(size=(20, side, side))
    rng = np.random.default_rng(seed)
    weights = rng.normal(size=(people, 1, 20)) + 0.3 * rng.normal(size=(people, each, 20))
    pixels = 128 + 8 * np.tensordot(weights, patterns, 1) + rng.normal(0, noise, (people, each, side, side))
    return pixels.clip(0, 255).astype(np.uint8)


def flat(groups):
    """Crops (n, h, w) and labels (n,) of groups (people, each, h, w)."""
    return groups.reshape(-1, *groups.shape[2:]), np.repeat(np.arange(len(groups)), groups.shape[1])
