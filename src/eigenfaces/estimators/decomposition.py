"""The face space as a transformer that stands in for `sklearn.decomposition.PCA`."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from eigenfaces.errors import InputError
from eigenfaces.estimators.validation import finite_result, rows_like_fitted, rows_to_fit, unfitted_on_failure
from eigenfaces.linalg.choice import Components, checked_components
from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.linalg.solve import fit_eigenspace, fit_with_weights
from eigenfaces.runtime.sources import RowSource
from eigenfaces.training.fitting import update_from_source


class Eigenfaces(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Principal components of rows (n, d) or images (n, h, w), with `PCA`'s attributes and signs.

    n_components: a count; a share of the variance; or None for every component that has any variance.
        A count between the rank and min(n, d) is made up with rows of zeros.
    whiten: whether the weights are scaled to unit variance.

    The other arguments are taken so that a call written for `PCA` runs as it is. They have no effect:
    the solver follows from the data's shape, always gives the same answer, and never changes X.
    """

    def __init__(
        self,
        n_components: Components = None,
        *,
        whiten: bool = False,
        copy: bool = True,
        svd_solver: str = "auto",
        tol: float = 0.0,
        iterated_power: int | str = "auto",
        n_oversamples: int = 10,
        power_iteration_normalizer: str = "auto",
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.whiten = whiten
        self.copy = copy
        self.svd_solver = svd_solver
        self.tol = tol
        self.iterated_power = iterated_power
        self.n_oversamples = n_oversamples
        self.power_iteration_normalizer = power_iteration_normalizer
        self.random_state = random_state

    @unfitted_on_failure
    def fit(self, X: Any, y: Any = None) -> Self:
        return self._keep(fit_eigenspace(rows_to_fit(self, X), self._request()))

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Add a batch of any size. Exact but for the directions that earlier batches had to drop."""
        if not hasattr(self, "components_"):
            return self.fit(X)
        more = RowSource(rows_like_fitted(self, X))
        return self._keep(update_from_source(self._space, more, self._request()))

    @unfitted_on_failure
    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        space, weights = fit_with_weights(rows_to_fit(self, X), self._request())
        self._keep(space)
        return self._scaled(np.pad(weights, ((0, 0), (0, self.n_components_ - weights.shape[1]))))

    def transform(self, X: Any) -> np.ndarray:
        """The weights (n, k)."""
        rows = rows_like_fitted(self, X)
        return self._scaled(finite_result(self._space.project, rows))

    def inverse_transform(self, X: Any) -> np.ndarray:
        """The rows (n, d) that weights (n, k) stand for, or one row (d,) for weights (k,)."""
        check_is_fitted(self)
        weights = check_array(X, ensure_2d=False, ensure_min_features=0)
        if weights.shape[-1] != self.n_components_:
            raise InputError(
                f"X has {weights.shape[-1]} weights, but there are {self.n_components_} components"
            )
        return self._space.reconstruct(
            weights * np.sqrt(self.explained_variance_) if self.whiten else weights
        )

    def residual(self, X: Any) -> np.ndarray:
        """Each image's distance (n,) from the face space."""
        rows = rows_like_fitted(self, X)
        return finite_result(self._space.residual, rows)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def _request(self) -> Components:
        return 1.0 if self.n_components is None else checked_components(self.n_components)

    def _keep(self, space: Eigenspace) -> Self:
        request, most = self._request(), min(space.count, len(space.mean))
        if isinstance(request, int) and (missing := min(request, most) - len(space.basis)):
            # Scripts reshape `components_` by the count that they asked for.
            basis = np.pad(space.basis, ((0, missing), (0, 0)))
            values = np.pad(space.eigenvalues, (0, missing))
            space = replace(space, basis=basis, eigenvalues=values)
        self._space = space
        self.mean_, self.components_, self.n_components_ = space.mean, space.basis, len(space.basis)
        self.n_samples_ = self.n_samples_seen_ = space.count
        values, dtype = space.eigenvalues, space.basis.dtype
        self.explained_variance_ = values.astype(dtype)
        self.explained_variance_ratio_ = (values / (space.total_variance or 1)).astype(dtype)
        self.singular_values_ = np.sqrt(values * (space.count - 1)).astype(dtype)
        left_out = most - self.n_components_
        self.noise_variance_ = max(0.0, space.total_variance - values.sum()) / left_out if left_out else 0.0
        return self

    def _scaled(self, weights: np.ndarray) -> np.ndarray:
        if self.whiten:
            weights /= np.where(self.explained_variance_ > 0, np.sqrt(self.explained_variance_), 1)
        return weights
