"""The face space: a mean face, and the eigenfaces that span the differences from it."""

import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.linalg.choice import Components, checked_components
from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.runtime.budget import parse_memory
from eigenfaces.runtime.cluster import cluster_for
from eigenfaces.runtime.workers import workers_for
from eigenfaces.store.model_file import read_model, write_model
from eigenfaces.training.fitting import fit_source, update_from_source
from eigenfaces.training.inputs import is_picture, pictures_source, source_of

if TYPE_CHECKING:
    from distributed import Client


@dataclass(frozen=True, eq=False, repr=False)
class FaceSpace:
    """Turk and Pentland's face space, for images of `shape` (h, w) or (d,). Make one with `fit` or `load`."""

    eigenspace: Eigenspace
    shape: tuple[int, ...]
    requested: Components = None  # how k was asked for, which `update` follows

    @classmethod
    def fit(
        cls,
        images: Any,
        n_components: Components = None,
        *,
        size: tuple[int, int] | None = None,
        memory: int | str | None = None,
        cluster: "str | Client | None" = None,
    ) -> Self:
        """Find the mean and the eigenfaces.

        images: (n, h, w) or (n, d) as an array, memory map or Dask array; a folder; a list of arrays,
            paths or Pillow images; or batches, from an iterable or function that can start afresh.
        n_components: a count, cut to the rank; a share of the variance; or None for the spectrum's knee.
        size: the (width, height) to which pictures are scaled; their commonest by default.
        memory: the most that the fit may take, such as "1GB".
        cluster: "local", a Dask scheduler's address, or a client.
        """
        components, budget = checked_components(n_components), parse_memory(memory)
        wanted = None if size is None else _shape_for(size)
        with workers_for(cluster_for(images, cluster)) as workers:
            source, shape = source_of(images, wanted, workers)
            if wanted not in (None, shape):
                raise InputError(
                    f"arrays are not scaled: these have shape {shape}, but size asks for {wanted}"
                )
            return cls(fit_source(source, components, budget, workers), shape, components)

    def update(
        self,
        images: Any,
        n_components: Components = None,
        *,
        memory: int | str | None = None,
        cluster: "str | Client | None" = None,
    ) -> Self:
        """A new space of this one's images and these, without needing the old ones. Options as for `fit`.

        k is chosen as it was before, unless `n_components` is given.
        """
        components = self.requested if n_components is None else checked_components(n_components)
        budget = parse_memory(memory)
        if isinstance(images, np.ndarray) and images.shape in (self.shape, self.eigenspace.mean.shape):
            images = images[None]
        with workers_for(cluster_for(images, cluster)) as workers:
            source, shape = source_of(images, self.shape, workers)
            if shape not in (self.shape, self.eigenspace.mean.shape):
                raise self._wrong_shape(getattr(images, "shape", shape))
            space = update_from_source(self.eigenspace, source, components, budget, workers)
        return type(self)(space, self.shape, components)

    @property
    def mean(self) -> np.ndarray:
        """The mean face, (h, w)."""
        return self.eigenspace.mean.reshape(self.shape)

    @property
    def eigenfaces(self) -> np.ndarray:
        """The orthonormal eigenfaces, (k, h, w), strongest first."""
        return self.eigenspace.basis.reshape(self.n_components, *self.shape)

    @property
    def eigenvalues(self) -> np.ndarray:
        """The variance along each eigenface, (k,), over n − 1 and in the images' own units."""
        return self.eigenspace.eigenvalues

    @property
    def variance_shares(self) -> np.ndarray:
        """Each eigenface's share, (k,), of all the variance."""
        return self.eigenvalues / self.eigenspace.total_variance

    @property
    def n_components(self) -> int:
        return len(self.eigenvalues)

    @property
    def n_images(self) -> int:
        return self.eigenspace.count

    def project(self, images: Any) -> np.ndarray:
        """The weights w = Uᵀ(x − m): (k,) for one image, (n, k) for a stack."""
        return self.eigenspace.project(self._rows(images))

    def reconstruct(self, weights: Any) -> np.ndarray:
        """The image m + Uw for weights (k,), or a stack for (n, k); not clipped to the range of pixels."""
        weights = _numbers(weights, "weights")
        if weights.ndim not in (1, 2) or weights.shape[-1] != self.n_components:
            k = self.n_components
            raise InputError(
                f"weights of shape {weights.shape} do not fit this space; give ({k},) or (n, {k})"
            )
        return self.eigenspace.reconstruct(weights).reshape(*weights.shape[:-1], *self.shape)

    def residual(self, images: Any) -> np.ndarray:
        """The distance ‖x − m − Uw‖ from face space: a number for one image, (n,) for a stack."""
        return self.eigenspace.residual(self._rows(images))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file, whole or not at all. It may replace an earlier model, and no other file."""
        write_model(path, self.eigenspace, self.shape, self.requested)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a file that `save` wrote. It holds only numbers, so nothing in it is run."""
        return cls(*read_model(path))

    def __repr__(self) -> str:
        return (
            f"<FaceSpace: {self.n_components} eigenfaces of shape {self.shape} "
            f"from {self.n_images:,} images, {self.variance_shares.sum():.1%} of their variance>"
        )

    def _repr_html_(self) -> str | None:
        from eigenfaces.notebook import as_html

        return as_html(self.eigenspace, self.shape, repr(self).strip("<>")) if len(self.shape) == 2 else None

    def _repr_png_(self) -> bytes | None:
        from eigenfaces.notebook import as_png

        return as_png(self.eigenspace, self.shape) if len(self.shape) == 2 else None

    def _rows(self, images: Any) -> np.ndarray:
        """One image as (d,), or a stack as (n, d)."""
        if not isinstance(images, np.ndarray):
            several = isinstance(images, list | tuple)
            if any(map(is_picture, images)) if several else is_picture(images):
                source, _ = pictures_source(images if several else [images], self.shape)
                rows = source.first(source.shape[0])
                is_folder = isinstance(images, str | os.PathLike) and Path(images).is_dir()
                return rows if several or is_folder or len(rows) > 1 else rows[0]
        array, flat = _numbers(images, "images"), self.eigenspace.mean.shape
        if array.shape in (self.shape, flat):
            return array.reshape(flat)
        if array.shape[1:] in (self.shape, flat):
            return array.reshape(len(array), *flat)
        raise self._wrong_shape(array.shape)

    def _wrong_shape(self, shape: tuple[int, ...]) -> InputError:
        hint = "; are they transposed?" if len(self.shape) == 2 and shape[:-3:-1] == self.shape else ""
        return InputError(f"images of shape {shape} do not fit a space of images of shape {self.shape}{hint}")


def _numbers(values: Any, what: str) -> np.ndarray:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"the {what} are of unequal shapes") from error
    if array.dtype.kind not in "buif":
        raise InputError(f"the {what} must be real numbers, not {array.dtype}")
    # The extremes show any NaN or infinity, and need no second array of a large stack's size.
    if array.dtype.kind == "f" and not (
        math.isfinite(array.min(initial=0)) and math.isfinite(array.max(initial=0))
    ):
        raise InputError(f"the {what} hold NaN or infinity")
    return array


def _shape_for(size: Any) -> tuple[int, ...]:
    if np.shape(size) != (2,) or np.asarray(size).dtype.kind not in "ui" or min(size) < 1:
        raise InputError(f"{size!r} is no size; give (width, height) in pixels, such as (92, 112)")
    return int(size[1]), int(size[0])
