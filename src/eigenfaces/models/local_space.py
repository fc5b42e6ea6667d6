"""The directions in which a gallery's features vary most, and above all within one person."""

import numpy as np

from eigenfaces import linalg
from eigenfaces.linalg.eigenspace import Eigenspace

DEFAULT_COMPONENTS = 128
# What differs between people counts this much in the scatter, beside what differs between one's pictures.
_BETWEEN = 0.25
# The hundred frames of a clip say no more about a person than a few photos.
_FULL_PICTURES = 8
# Scatter of this size along a direction halves its part in a product. A picture adds about 0.2 in all.
# Past 600 pictures it grows with them, as the scatter does.
_RIDGE, _RIDGE_PER_PICTURE = 0.03, 5e-5
# The antisymmetric half has a smaller ridge, or whitening would undo its lesser weight.
_ANTISYMMETRIC_RIDGE = 0.2
# Smaller scatter is rounding, as between copies of one picture.
_NEGLIGIBLE = 1e-6


def fit_space(people: list[np.ndarray], means: np.ndarray, components: int | float | None) -> Eigenspace:
    """The eigenspace of each person's features (n, d), which have these means (p, d).

    It is that of the pictures and their mirror images together, whose symmetric and antisymmetric halves are
    uncorrelated: two small problems instead of one with twice the pictures.
    """
    counts = np.array([len(features) for features in people])
    count = int(counts.sum())
    weights = np.sqrt(np.minimum(1, _FULL_PICTURES / counts)).astype(np.float32)
    centre = (counts * weights / (counts @ weights)).astype(np.float32) @ means
    wanted = DEFAULT_COMPONENTS if components is None else components
    rows = np.empty((count, len(centre) // 2), np.float32)
    owned, halves = np.split(rows, counts.cumsum()[:-1]), []
    for half in (slice(len(centre) // 2), slice(len(centre) // 2, None)):
        origins = means[:, half] - np.float32(np.sqrt(_BETWEEN)) * (means[:, half] - centre[half])
        for own, features, origin, weight in zip(owned, people, origins, weights, strict=True):
            np.subtract(features[:, half], origin, out=own)
            own *= weight
        halves.append(linalg.fit_eigenspace(rows, wanted))
    values = np.concatenate([space.eigenvalues for space in halves])
    order = np.argsort(-values, kind="stable")[: None if isinstance(wanted, float) else wanted]
    order = order[values[order] * count > _NEGLIGIBLE]
    basis, first = np.zeros((len(order), 2, rows.shape[1]), np.float32), len(halves[0].basis)
    for row, index in zip(basis, order, strict=True):
        side = int(index >= first)
        row[side] = halves[side].basis[index - side * first]
    total = sum(space.total_variance for space in halves)
    return Eigenspace(centre, basis.reshape(len(order), len(centre)), values[order], count, total)


def gains(space: Eigenspace) -> np.ndarray:
    """What each component counts (k,) in a whitened product; every direction outside the space counts 1."""
    symmetric = space.basis[:, : len(space.mean) // 2].any(axis=1)
    ridges = np.where(symmetric, 1, _ANTISYMMETRIC_RIDGE) * max(_RIDGE, _RIDGE_PER_PICTURE * space.count)
    return (ridges / (space.eigenvalues * (space.count - 1) + ridges)).astype(np.float32)
