"""The face space: a mean face and the eigenfaces that span the differences from it."""

import os
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.linalg.solve import fit_eigenspace
from eigenfaces.store.model_file import read_model, write_model


@dataclass(frozen=True, eq=False)
class FaceSpace:
    """Turk and Pentland's face space."""

    eigenspace: Eigenspace
    shape: tuple[int, ...]

    @classmethod
    def fit(cls, images: Any, n_components: int | float | None = None) -> Self:
        images = np.asarray(images)
        return cls(fit_eigenspace(images.reshape(len(images), -1), n_components), images.shape[1:])

    @property
    def mean(self) -> np.ndarray:
        return self.eigenspace.mean.reshape(self.shape)

    @property
    def eigenfaces(self) -> np.ndarray:
        return self.eigenspace.basis.reshape(-1, *self.shape)

    @property
    def eigenvalues(self) -> np.ndarray:
        return self.eigenspace.eigenvalues

    def project(self, images: np.ndarray) -> np.ndarray:
        return self.eigenspace.project(images.reshape(*images.shape[: -len(self.shape)], -1))

    def reconstruct(self, weights: np.ndarray) -> np.ndarray:
        return self.eigenspace.reconstruct(weights).reshape(*weights.shape[:-1], *self.shape)

    def residual(self, images: np.ndarray) -> np.ndarray:
        return self.eigenspace.residual(images.reshape(*images.shape[: -len(self.shape)], -1))

    def save(self, path: str | os.PathLike[str]) -> None:
        write_model(path, self.eigenspace, self.shape)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        return cls(*read_model(path))
