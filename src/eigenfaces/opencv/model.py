"""What OpenCV's two recognisers keep: a linear map, and where it puts each training image."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import prod, sqrt
from typing import NamedTuple

import numpy as np

from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.linalg.neighbours import distances

EIGEN, FISHER = "opencv_eigenfaces", "opencv_fisherfaces"
NO_THRESHOLD = sys.float_info.max

# Below this share of ‖x − m‖², a squared distance in float32 is no longer right to four digits.
_NEAR = 1e-4
# Eigenvalues and distances this far below the largest are rounding.
_ZERO = 1e-12


@dataclass(frozen=True, eq=False)
class Model:
    """n training images of d pixels, seen along k directions."""

    kind: str  # EIGEN or FISHER
    mean: np.ndarray  # (d,) float64
    basis: np.ndarray  # (k, d); orthonormal only for EIGEN
    eigenvalues: np.ndarray  # (k,) float64
    projections: np.ndarray  # (n, k) float64
    labels: np.ndarray  # (n,) int32
    shape: tuple[int, ...]  # an image's (h, w); (d,) where it is not known

    @property
    def eigenvalue_matrix(self) -> np.ndarray:
        """OpenCV keeps Eigen's in a column and Fisher's in a row."""
        return self.eigenvalues[:, None] if self.kind == EIGEN else self.eigenvalues[None]

    def nearest(self, pixels: np.ndarray) -> tuple[int, float]:
        """The label of the training image nearest to pixels (d,), and its distance."""
        mean, basis, points, half_squares = self._in_float32
        if pixels.itemsize == 1:
            centred = pixels.astype(np.float32)
            centred -= mean
        else:
            centred = (pixels - self.mean).astype(np.float32)
        weights = basis.dot(centred)
        closeness = points.dot(weights)
        closeness -= half_squares
        index = closeness.argmax()
        weights -= points[index]
        squared = float(weights.dot(weights))
        if squared > _NEAR * float(centred.dot(centred)):
            return self.labels.item(index), sqrt(squared)
        exact = self.distances(pixels)
        return self.labels.item(exact.argmin()), float(exact.min())

    def distances(self, pixels: np.ndarray) -> np.ndarray:
        """The distances (n,) from pixels (d,) to every training image, in float64."""
        centred = pixels - self.mean
        found = distances((self._basis_in_float64 @ centred)[None], self.projections)[0]
        found[found <= _ZERO * np.linalg.norm(centred)] = 0
        return found

    def rebuilt(self) -> np.ndarray:
        """The training images (n, d), as far as the directions describe them."""
        if self.kind == FISHER:
            return self.mean + self.projections @ np.linalg.pinv(self.basis.T)
        # OpenCV stores rounding noise at unit length past the rank, and it is not orthogonal to the rest.
        real = self.eigenvalues > _ZERO * self.eigenvalues.max(initial=0)
        return self.mean + self.projections[:, real] @ self.basis[real]

    @cached_property
    def _in_float32(self) -> tuple[np.ndarray, ...]:
        """Copies for `nearest`, whose time goes into reading the basis from memory."""
        half_squares = np.vecdot(self.projections, self.projections) / 2
        parts = self.mean, self.basis, self.projections, half_squares
        return tuple(np.ascontiguousarray(part, np.float32) for part in parts)

    @cached_property
    def _basis_in_float64(self) -> np.ndarray:
        return self.basis.astype(np.float64, copy=False)


class ModelFile(NamedTuple):
    """All that a model's file holds."""

    model: Model
    threshold: float
    names: Mapping[int, str]  # label -> its info


def project(mean: np.ndarray, basis: np.ndarray, images: np.ndarray) -> np.ndarray:
    """The projections (n, k) of images (n, ...), in float64 so that a training image lies at distance 0."""
    space = Eigenspace(mean.astype(np.float64), basis.astype(np.float64, copy=False), np.empty(0), 0, 0.0)
    return space.project(images.reshape(len(images), prod(images.shape[1:])))
