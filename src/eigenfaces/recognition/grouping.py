"""Which faces show one person, when nobody is enrolled: each extractor's likeness, given to `cluster`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from eigenfaces.calibration.quality import flaws, poorness
from eigenfaces.features.extractor import Extractor
from eigenfaces.linalg.rows import Rows
from eigenfaces.linalg.solve import fit_eigenspace
from eigenfaces.models.clustering import UNSORTED, cluster
from eigenfaces.sampling import spaced

# The group of a face that is too poor to judge. Such faces resemble each other, whoever they show.
POOR = UNSORTED - 1

_BLOCK = 512
# Deep cosines lose this many times their pictures' poorness, since that is only an estimate.
_POORNESS_WEIGHT = 1.5
# Vectors are shortened until so many values hold them all.
_MOST_VALUES = 60_000_000
# Local features are whitened by the eigenspace of a sample of the faces.
_SAMPLE, _COMPONENTS, _RIDGE = 2000, 400, 3.0
# The plain cosine of local features that parts one person's pictures from two people's.
_SAME_PERSON = 0.835
# Whitening needs many pictures: among n, the plain cosine counts (a + b / n) times as much as the whitened.
_PLAIN_WEIGHT, _PLAIN_PICTURES = 0.25, 240


class _Limits(NamedTuple):
    likeness: float  # see `cluster`, also for `chance`
    chance: float
    poorness: float  # what a picture's faults may add to the cosine of two strangers


_DEEP = _Limits(0.33, 0.033, 0.16)
# Crops may show anything, so the cohort of spoilt faces says nothing of them.
_LOCAL_CROPS = _Limits(0.04, 0.013, np.inf)
# In unposed photos, a shared pose or light makes two people's local features alike.
_LOCAL_PHOTOS = _Limits(0.12, 0.017, 0.03)

# From features (n, d) to what `cluster` takes: vectors (n, k) and penalties (n,).
_Embedding = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


def group_faces(
    extractor: Extractor,
    features: Rows,
    photos: np.ndarray,
    widths: Sequence[int | None],
    caution: float = 1,
) -> np.ndarray:
    """A group (n,) for each face (n, d), numbered from 0 by falling size; or UNSORTED, or POOR.

    `photos` (n,) says which picture each face is from. `widths` are those of detected faces, and None for
    crops. More `caution` leaves more faces out of small groups.
    """
    count = features.shape[0]
    if not count:
        return np.empty(0, int)
    if extractor.is_stored:
        limits, embed = _DEEP, _deep_embedding(extractor)
    else:
        limits, embed = _LOCAL_PHOTOS if any(widths) else _LOCAL_CROPS, _local_embedding(features)
    is_clear, parts = [], []
    for start in range(0, count, _BLOCK):
        block = features[start : start + _BLOCK]
        vectors, penalties = embed(block)
        found = flaws(extractor, block, widths[start : start + _BLOCK])
        is_clear.append(
            (poorness(extractor, block) < limits.poorness) & np.array([not flaw for flaw in found])
        )
        parts.append((vectors[is_clear[-1]], penalties[is_clear[-1]]))
    vectors, penalties = map(np.concatenate, zip(*parts, strict=True))
    parts.clear()
    groups, clear = np.full(count, POOR), np.concatenate(is_clear)
    groups[clear] = cluster(vectors, limits.likeness, photos[clear], penalties, caution * limits.chance)
    return groups


def _deep_embedding(extractor: Extractor) -> _Embedding:
    """The likeness is the cosine, less what two faces owe to a fault that both pictures have."""
    return lambda block: (
        extractor.vectors(block),
        np.sqrt(_POORNESS_WEIGHT * poorness(extractor, block).clip(0)),
    )


def _local_embedding(features: Rows) -> _Embedding:
    """The likeness is the whitened cosine, plus a weight times the plain cosine's excess."""
    count, length = features.shape
    sample = features[np.array(spaced(count, _SAMPLE))]
    if (sample == sample[0]).all():
        return lambda block: (block, np.zeros(len(block)))
    space = fit_eigenspace(sample, _COMPONENTS)
    ridge = _RIDGE * space.total_variance / len(sample)
    shrinking = (1 - np.sqrt(ridge / (space.eigenvalues + ridge))).astype(np.float32)
    weight = _PLAIN_WEIGHT + _PLAIN_PICTURES / count
    folds = -(-2 * length * count // _MOST_VALUES)
    signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), 2 * length)

    def embed(block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        centred = block - space.mean
        whitened = centred - (space.project(block) * shrinking) @ space.basis
        whitened /= np.linalg.norm(whitened, axis=1, keepdims=True) + 1e-6
        # Adding up columns with random signs keeps dot products, but for a little noise (a count sketch).
        both = np.pad(
            np.hstack([whitened, centred * weight**0.5]) * signs, ((0, 0), (0, -2 * length % folds))
        )
        # Centring takes a + b from the likeness of two faces, and 2(a + b) = (1 + a)(1 + b) − (1 − a)(1 − b).
        own = weight * (centred @ space.mean + (space.mean @ space.mean - _SAME_PERSON) / 2)
        shortened = both.reshape(len(block), folds, -1).sum(axis=1)
        return np.column_stack([shortened, (1 + own) * 0.5**0.5]), (1 - own) * 0.5**0.5

    return embed
