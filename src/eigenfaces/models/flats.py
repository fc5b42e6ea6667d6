"""Least-squares fits to flats: the affine subspaces m + span(A) that stand for classes.

A flat is stored as rows: first its point nearest the origin, then orthonormal directions. These are all
orthogonal, so ‖x − x̂‖² = ‖x‖² − 2a·x + ‖a‖² − Σ(u·x)², and one matrix product serves every class.
"""

from collections.abc import Sequence

import numpy as np

from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.models.scorer import Templates

# Below this share of the lengths that it was subtracted from, a float32 square has lost too many digits.
CANCELLED = 0.02


def flat_rows(space: Eigenspace, origin: np.ndarray | float = 0) -> np.ndarray:
    """The float32 rows (1 + k, d) of the flat through a space's mean and along its basis."""
    mean = space.mean - origin
    return np.vstack([mean - (space.basis @ mean) @ space.basis, space.basis], dtype=np.float32)


def closest_points(points: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The least-squares fits (n, d) of points (n, d) by one flat."""
    return rows[0] + (points @ rows[1:].T) @ rows[1:]


def squared_residuals(points: np.ndarray, flats: Templates) -> np.ndarray:
    """The squared distance (n, p) from each point to each flat, by the expansion above."""
    firsts = flats.starts[:-1]
    if "anchors" not in flats.derived:
        flats.derived["anchors"] = np.vecdot(flats.rows[firsts], flats.rows[firsts])
    products = points @ flats.rows.T
    along_anchors = products[:, firsts]
    products *= products
    products[:, firsts] = 2 * along_anchors - flats.derived["anchors"]
    return np.vecdot(points, points)[:, None] - np.add.reduceat(products, firsts, axis=1)


def residuals(points: np.ndarray, flats: Templates) -> np.ndarray:
    """The distance (n, p) from each point to each flat, accurate for close points too."""
    squared = squared_residuals(points, flats)
    close = squared <= CANCELLED * np.vecdot(points, points)[:, None]
    for flat in np.flatnonzero(close.any(axis=0)).tolist():
        near = points[close[:, flat]]
        rest = near - closest_points(near, flats.of(flat))
        squared[close[:, flat], flat] = np.vecdot(rest, rest)
    return np.sqrt(squared)


def residuals_from_images(point: np.ndarray, classes: Sequence[np.ndarray], components: int) -> np.ndarray:
    """One point's distances (p,) to the flats of p small classes of images (m, d), with no basis."""
    size = max(map(len, classes))
    grams, weights = np.zeros((len(classes), size, size)), np.zeros((len(classes), size, 1))
    for gram, weight, images in zip(grams, weights, classes, strict=True):
        gaps = np.subtract(images, point, dtype=np.float64)
        gram[: len(gaps), : len(gaps)] = gaps @ gaps.T
        weight[: len(gaps)] = 1 / len(gaps)
    # With A the centred images: `to_mean` is ‖x − m‖², `pulls` is ±Aᵀ(x − m), and `grams` becomes AᵀA.
    pulls = grams @ weights
    to_mean = weights.mT @ pulls
    present = weights > 0
    grams = (grams - pulls - pulls.mT + to_mean) * present * present.mT
    values, vectors = np.linalg.eigh(grams)
    kept = values > 1e-12 * (to_mean[:, 0] + values[:, -1:])
    kept[:, :-components] = False
    along = (((pulls - to_mean) * present).mT @ vectors)[:, 0]
    explained = np.divide(along**2, values, out=np.zeros_like(values), where=kept).sum(axis=1)
    return np.sqrt(np.maximum(to_mean[:, 0, 0] - explained, 0))
