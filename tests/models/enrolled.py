"""A recogniser with its people in memory, for the tests of the methods."""

from typing import NamedTuple

import numpy as np

from eigenfaces.calibration.decision import decide
from eigenfaces.calibration.recogniser import Recogniser, fit_recogniser
from eigenfaces.features.registry import stored_extractor
from eigenfaces.imaging.framing import Framing
from eigenfaces.methods import method_named
from eigenfaces.models.scorer import Templates

CLASSICAL = ("eigenfaces", "subspaces", "fisherfaces")
WITHOUT_NETWORK = ("local", *CLASSICAL)
# Landmarks are what says that crops show faces.
FACES = Framing(
    "crops", (92, 112), landmarks=((0.3, 0.45), (0.7, 0.45), (0.5, 0.6), (0.35, 0.8), (0.65, 0.8))
)


class Enrolled(NamedTuple):
    recogniser: Recogniser
    templates: Templates

    def features(self, crops):
        return crops if crops.ndim == 2 else self.recogniser.extractor.describe(crops)

    def judge(self, crops, rate=0.01):
        return self.recogniser.judge(self.features(crops), self.templates, rate)

    def names(self, crops, rate=0.01):
        """Each crop's person, or −1."""
        return np.array([each.person if each.is_known else -1 for each in decide(self.judge(crops, rate))])

    def evidence(self, crop, person):
        return self.recogniser.scorer.evidence(self.features(crop[None])[0], self.templates, person)


def enrolled(method, crops, labels, features=None, counter_examples=None, **options):
    """Crops (n, h, w), or the user's own vectors (n, d)."""
    extractor = stored_extractor(features or method_named(method).features[0], bytes)
    if crops.ndim == 3:
        options["crops"], crops = crops, extractor.describe(crops)
    if counter_examples is not None:
        options["counter_examples"] = extractor.describe(counter_examples)
    recogniser, rows = fit_recogniser(method, extractor, crops, labels, **options)
    return Enrolled(recogniser, Templates.stack(rows, lambda person: crops[labels == person]))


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
