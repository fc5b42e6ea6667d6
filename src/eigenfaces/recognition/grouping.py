"""Which faces show one person, when nobody is enrolled: each extractor's likeness, given to `cluster`."""

from collections.abc import Callable, Sequence

import numpy as np

from eigenfaces.calibration.quality import flaws, poorness
from eigenfaces.features.extractor import Extractor
from eigenfaces.linalg.rows import Rows
from eigenfaces.linalg.solve import fit_eigenspace
from eigenfaces.models.clustering import UNGROUPED, cluster
from eigenfaces.sampling import spaced

# The group of a face that is too poor to judge. Such faces resemble each other, whoever they show.
POOR = UNGROUPED - 1

_BLOCK = 512
# Plain cosines lose this many times their pictures' poorness, since that is only an estimate.
_POORNESS_WEIGHT = 1.5
# Vectors are shortened until so many values hold them all.
_MOST_VALUES = 60_000_000
# Features are whitened in the eigenspace of a sample of the faces.
_WHITENING_SAMPLE, _COMPONENTS, _RIDGE = 2000, 400, 3.0
# The plain cosine of local features that parts one person's pictures from two people's.
_SAME_PERSON = 0.835
# Whitening is unreliable on few pictures, so among n the plain cosine is added with a weight of a + b / n.
_PLAIN_WEIGHT, _PLAIN_PICTURES = 0.25, 240


# From features (n, d) to what `cluster` takes: vectors (n, k) and penalties (n,).
_Embedding = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


def group_faces(
    extractor: Extractor,
    features: Rows,
    photos: np.ndarray,
    widths: Sequence[int | None],
    caution: float = 1,
) -> np.ndarray:
    """A group (n,) for each face (n, d), numbered from 0 by falling size; or UNGROUPED, or POOR.

    `photos` (n,) says which picture each face is from. `widths` are those of detected faces, and None for
    crops. More `caution` leaves more faces out of small groups.
    """
    count = features.shape[0]
    if not count:
        return np.empty(0, int)
    limits = extractor.group_limits(are_detected=any(widths))
    embed = _whitened_embedding(features) if extractor.needs_whitening else _cosine_embedding(extractor)
    is_clear, parts = [], []
    for start in range(0, count, _BLOCK):
        block = features[start : start + _BLOCK]
        vectors, penalties = embed(block)
        clear = np.array([not flaw for flaw in flaws(extractor, block, widths[start : start + _BLOCK])])
        clear &= poorness(extractor, block) < limits.poorness
        is_clear.append(clear)
        parts.append((vectors[clear], penalties[clear]))
    vectors, penalties = map(np.concatenate, zip(*parts, strict=True))
    parts.clear()
    groups, clear = np.full(count, POOR), np.concatenate(is_clear)
    groups[clear] = cluster(vectors, limits.likeness, photos[clear], penalties, caution * limits.chance)
    return groups


def _cosine_embedding(extractor: Extractor) -> _Embedding:
    """The likeness is the cosine, less what two faces owe to a fault that both pictures have."""
    return lambda block: (
        extractor.vectors(block),
        np.sqrt(_POORNESS_WEIGHT * poorness(extractor, block).clip(0)),
    )


def _whitened_embedding(features: Rows) -> _Embedding:
    """The likeness is the whitened cosine + weight × (the plain cosine − `_SAME_PERSON`)."""
    count, length = features.shape
    sample = features[np.array(spaced(count, _WHITENING_SAMPLE))]
    if (sample == sample[0]).all():
        return lambda block: (block, np.zeros(len(block)))
    space = fit_eigenspace(sample, _COMPONENTS)
    ridge = _RIDGE * space.total_variance / len(sample)
    shrinking = (1 - np.sqrt(ridge / (space.eigenvalues + ridge))).astype(np.float32)
    weight = _PLAIN_WEIGHT + _PLAIN_PICTURES / count
    fold_count = -(-2 * length * count // _MOST_VALUES)
    signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), 2 * length)

    def embed(block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        centred = block - space.mean
        whitened = centred - (space.project(block) * shrinking) @ space.basis
        whitened /= np.linalg.norm(whitened, axis=1, keepdims=True) + 1e-6
        # Adding up columns with random signs keeps dot products, but for a little noise (a count sketch).
        both = np.pad(
            np.hstack([whitened, centred * weight**0.5]) * signs, ((0, 0), (0, -2 * length % fold_count))
        )
        # Centring takes a + b from the likeness of two faces, and 2(a + b) = (1 + a)(1 + b) − (1 − a)(1 − b).
        own = weight * (centred @ space.mean + (space.mean @ space.mean - _SAME_PERSON) / 2)
        shortened = both.reshape(len(block), fold_count, -1).sum(axis=1)
        return np.column_stack([shortened, (1 + own) * 0.5**0.5]), (1 - own) * 0.5**0.5

    return embed
