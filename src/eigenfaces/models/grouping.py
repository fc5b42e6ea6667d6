"""Sorting unlabelled faces into people, without being told how many there are."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from eigenfaces.linalg.solve import fit_eigenspace

# These were chosen on Extended Yale B and LFW, in folders of 1 to 38 people.
# The plain cosine of local features that parts one person's pictures from two people's.
_SAME_PERSON = 0.835
# Whitening needs many pictures: among n, the plain cosine counts (a + b / n) times as much as the whitened.
_PLAIN_WEIGHT, _PLAIN_PICTURES = 0.25, 240
# Two of k groups join at a mean likeness of (a − b / k): the fewer the rivals, the less chance can explain.
_JOIN, _JOIN_FEW = 0.04, 0.25
_WHITENED_MARGIN, _PLAIN_MARGIN = 0.05, 0.015
_RIDGE, _COMPONENTS = 3.0, 400
_APART = 1e4


def group_features(features: np.ndarray, pictures: np.ndarray, strict: bool = False) -> np.ndarray:
    """A group (n,) for each row of local features (n, d), numbered from 0 by falling size.

    `pictures` (n,) says which picture each face is from, since nobody is in one picture twice.
    `strict` leaves more faces alone, and joins fewer wrongly.
    """
    count = len(features)
    if count < 2:
        return np.zeros(count, int)
    weight = _PLAIN_WEIGHT + _PLAIN_PICTURES / count
    margin = strict * (_WHITENED_MARGIN + weight * _PLAIN_MARGIN)
    likeness = squareform(_likeness(features, pictures, weight), checks=False).astype(np.float64)
    top = likeness.max()
    tree = linkage(top - likeness, "average")
    joins = top - tree[:, 2] >= margin + _JOIN - _JOIN_FEW / np.arange(count, 1, -1)
    made = int(np.append(joins, False).argmin())
    labels = fcluster(tree, tree[made - 1, 2], "distance") if made else np.arange(count)
    _, first, inverse, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    return np.argsort(np.lexsort((first, -sizes)))[inverse]


def _likeness(features: np.ndarray, pictures: np.ndarray, weight: float) -> np.ndarray:
    """(n, n): the whitened cosine, plus the weighted plain one."""
    space = fit_eigenspace(features, _COMPONENTS)
    ridge = _RIDGE * space.total_variance / len(features)
    shrinking = (1 - np.sqrt(ridge / (space.eigenvalues + ridge))).astype(np.float32)
    whitened = features - space.mean - (space.project(features) * shrinking) @ space.basis
    whitened /= np.linalg.norm(whitened, axis=1, keepdims=True) + 1e-6
    both = np.hstack([whitened, features * np.float32(np.sqrt(weight))])
    likeness = both @ both.T
    likeness -= weight * _SAME_PERSON
    likeness[pictures[:, None] == pictures] = -_APART
    return likeness
