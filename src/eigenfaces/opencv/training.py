"""Training with OpenCV's conventions, on the package's own solver."""

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.linalg.solve import fit_eigenspace, fit_with_weights
from eigenfaces.opencv.model import EIGEN, FISHER, Model, project


def train_eigen(images: np.ndarray, labels: np.ndarray, components: int) -> Model:
    """Eigenfaces of images (n, ...); 0 components means every one that exists."""
    count = len(images)
    space = fit_eigenspace(images.reshape(count, -1), components or count)
    return Model(
        EIGEN,
        space.mean.astype(np.float64),
        space.basis,
        space.eigenvalues * ((count - 1) / count),  # OpenCV's variances are over n
        project(space.mean, space.basis, images),
        labels,
        images.shape[1:],
    )


def train_fisher(images: np.ndarray, labels: np.ndarray, components: int) -> Model:
    """Fisherfaces of images (n, ...) of c people: a discriminant on n − c eigenfaces; 0 means c − 1."""
    from eigenfaces.opencv.discriminant import fisher_directions  # Eigen alone need not load SciPy

    count, people = len(images), len(np.unique(labels))
    if people < 2:
        raise InputError("Fisherfaces need images of at least two people; use Eigenfaces for one")
    # Rounding can decide the directions' lengths, so the order of the images must not reach it.
    order = sorted(range(count), key=lambda index: (labels[index], images[index].tobytes()))
    # Inverting the scatter within people magnifies errors beyond what float32 allows.
    rows = images.reshape(count, -1)[order].astype(np.float64)
    space, weights = fit_with_weights(rows, max(count - people, people - 1))
    ratios, directions = fisher_directions(weights, labels[order])
    kept = slice(components or None)
    basis = directions[:, kept].T @ space.basis
    projections = project(space.mean, basis, images)
    return Model(FISHER, space.mean, basis, ratios[kept], projections, labels, images.shape[1:])
