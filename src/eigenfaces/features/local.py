"""Local features of a crop, split into the part that a mirror keeps and the part that it negates."""

from collections.abc import Callable
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path

import numpy as np

from eigenfaces.features.cohort import Cohort, cohort_for
from eigenfaces.features.extractor import Extractor, GroupLimits, Mixture, Products
from eigenfaces.features.gabor import GRID, phase_products, resampler
from eigenfaces.imaging.face import Face

CHANNELS = 96
CHANNELS_PATH = Path(__file__).with_name("local_channels.npy")
# The symmetric part and the antisymmetric part, each over the left half of the cells.
SHAPE = (2, GRID[0], GRID[1] // 2, CHANNELS)
LENGTH = GRID[0] * GRID[1] * CHANNELS

# A mirror swaps left and right cells, and negates the second half of the channels.
_MIRROR_SIGNS = np.repeat(np.array([1, -1], np.float32), CHANNELS // 2)
# Side light and a turned head show mostly in the antisymmetric part, so it counts less.
_ANTISYMMETRIC = np.float32(np.sqrt(0.4))
# Rounding leaves a flat crop's features about 0.1 long. A picture's are about 100.
_FLAT = 3
_POORNESS_LIMIT = 0.14


class LocalFeatures(Extractor):
    """Edges and texture in a grid of cells. They need no pretrained model."""

    name = "local"
    summary = "its edges and texture"
    description = (
        "A picture is described by numbers for the edges and texture in each small patch, which change less"
        " with the light than pixels do."
    )
    least_width = 20
    few_people = 10
    # One person on two days can be as unlike as two people, so only several tight groups prove anything.
    mixture = Mixture(same_person=0.25, strangers=0.04, fewest_groups=3, least_group=2)
    needs_whitening = True
    same_shot = 0.89

    @cached_property
    def identity(self) -> str:
        return f"local-{sha256(_channels().tobytes()).hexdigest()[:16]}"

    @property
    def cohort(self) -> Cohort:
        return cohort_for(self.name)

    def group_limits(self, are_detected: bool) -> GroupLimits:
        if are_detected:  # in unposed photos, a shared pose or light makes two people alike
            return GroupLimits(likeness=0.12, chance=0.017, poorness=0.03)
        # Crops may show anything, so the cohort of spoilt faces says nothing of them.
        return GroupLimits(likeness=0.04, chance=0.013, poorness=np.inf)

    def poorness_limit(self, features: np.ndarray) -> float:
        return _POORNESS_LIMIT

    def telling_vectors(self, features: np.ndarray) -> np.ndarray:
        return individual_parts(features)

    def describe(self, images: np.ndarray) -> np.ndarray:
        return describe(images)

    def regions(
        self, face: Face, products: Products, score: Callable[[np.ndarray], np.ndarray]
    ) -> np.ndarray:
        return np.sum([product_map(first, second, face.crop.shape) for first, second in products], axis=0)


def describe(crops: np.ndarray) -> np.ndarray:
    """Float32 features (n, LENGTH) of uint8 crops (n, h, w) of any size: unit rows, or zeros for a flat crop.

    A crop's mirror image has the same first half, and the second half negated.
    """
    features = np.empty((len(crops), LENGTH), np.float32)
    for crop, row in zip(crops, features, strict=True):
        cells = phase_products(crop) @ _channels()
        left, right = cells[:, : SHAPE[2]], cells[:, : -SHAPE[2] - 1 : -1] * _MIRROR_SIGNS
        row[:] = np.concatenate([left + right, (left - right) * _ANTISYMMETRIC], axis=None)
        length = np.sqrt(row @ row)
        row *= 1 / length if length > _FLAT else 0
    return features


def individual_parts(vectors: np.ndarray) -> np.ndarray:
    """Local features (n, d) without what all faces share in any of the cohort's conditions."""
    cohort, parts = cohort_for("local"), vectors.copy()
    parts[:, : LENGTH // 2] -= cohort.weights(vectors) @ cohort.basis
    return parts


def textures(features: np.ndarray) -> np.ndarray:
    """What all cells share (n, CHANNELS / 2): the mark of a camera's sharpness and noise more than of a face.

    The other channels cancel between left and right.
    """
    return features.reshape(-1, *SHAPE)[:, 0, ..., : CHANNELS // 2].mean(axis=(1, 2))


def product_map(first: np.ndarray, second: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The dot product of two rows of features, shared out among the pixels (h, w) that it came from."""
    cells = np.vecdot(_unfold(first), _unfold(second))
    down, across = (resampler(count, size) for count, size in zip(GRID, shape, strict=True))
    return (down / down.sum(axis=0)) @ cells @ (across / across.sum(axis=0)).T


def _unfold(row: np.ndarray) -> np.ndarray:
    """Features by cell (*GRID, CHANNELS), up to the channels' signs."""
    symmetric, antisymmetric = row.reshape(SHAPE) / np.sqrt(2)
    return np.hstack([symmetric + antisymmetric, (symmetric - antisymmetric)[:, ::-1]])


@cache
def _channels() -> np.ndarray:
    """Mixes a cell's products into fewer, less correlated channels. `tools/fit_channels.py` makes it."""
    return np.load(CHANNELS_PATH)
