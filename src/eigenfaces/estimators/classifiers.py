"""Eigenfaces and Fisherfaces as classifiers. Each names the nearest class, and refuses nobody."""

from abc import ABC, abstractmethod
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import assert_all_finite, check_consistent_length, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from eigenfaces.errors import InputError
from eigenfaces.estimators.validation import finite_result, rows_like_fitted, rows_to_fit, unfitted_on_failure
from eigenfaces.linalg.choice import Components, checked_components
from eigenfaces.linalg.neighbours import group_distances
from eigenfaces.linalg.solve import fit_with_weights
from eigenfaces.models.eigenfaces import DEFAULT_COMPONENTS
from eigenfaces.models.fisherfaces import SHRINKAGE, discriminant


class NearestClassifier(ClassifierMixin, BaseEstimator, ABC):
    """Decides by a distance to each class. X is rows (n, d) or images (n, h, w)."""

    def __init__(self, n_components: Components = None) -> None:
        self.n_components = n_components

    @unfitted_on_failure
    def fit(self, X: Any, y: Any) -> Self:
        components, rows = self._components(), rows_to_fit(self, X)
        self.classes_, labels = np.unique(self._checked_labels(rows, y), return_inverse=True)
        self._fit(rows, labels, components)
        return self

    def distances(self, X: Any) -> np.ndarray:
        """The distances (n, classes) to each of `classes_`."""
        return finite_result(self._distances, rows_like_fitted(self, X))

    def predict(self, X: Any) -> np.ndarray:
        nearest = self.distances(X).argmin(axis=1)
        return self.classes_[nearest]

    def decision_function(self, X: Any) -> np.ndarray:
        """Minus the distances (n, classes); with two classes, how much nearer (n,) the second is."""
        distances = self.distances(X)
        return distances[:, 0] - distances[:, 1] if len(self.classes_) == 2 else -distances

    def score_samples(self, X: Any) -> np.ndarray:
        """Minus the distance (n,) to the nearest class: low for strangers."""
        return -self.distances(X).min(axis=1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    def _components(self) -> Components:
        if (components := checked_components(self.n_components)) == 0:
            raise InputError("n_components is 0; give at least 1")
        return components

    def _checked_labels(self, rows: np.ndarray, y: Any) -> np.ndarray:
        y = column_or_1d(y, warn=True)
        check_consistent_length(rows, y)
        assert_all_finite(y, input_name="y")
        if y.dtype.kind not in "uiU":  # scikit-learn would take one picture each for a regression, and warn
            check_classification_targets(y)
        return y

    @abstractmethod
    def _fit(self, rows: np.ndarray, labels: np.ndarray, components: Components) -> None: ...

    @abstractmethod
    def _distances(self, rows: np.ndarray) -> np.ndarray: ...


class EigenfaceClassifier(NearestClassifier):
    """The nearest training image in one face space.

    n_components: a count, cut to the rank; a share of the variance; or None for up to 200.
    """

    def _fit(self, rows: np.ndarray, labels: np.ndarray, components: Components) -> None:
        self._space, weights = fit_with_weights(rows, components or DEFAULT_COMPONENTS)
        self._keep(weights, labels)

    def _keep(self, points: np.ndarray, labels: np.ndarray) -> None:
        self._points = points[np.argsort(labels, kind="stable")]
        self._starts = np.cumsum([0, *np.bincount(labels)])
        self.mean_, self.components_ = self._space.mean, self._space.basis
        self.n_components_ = points.shape[1]

    def _distances(self, rows: np.ndarray) -> np.ndarray:
        return group_distances(self._space.project(rows), self._points, self._starts)


class FisherfaceClassifier(EigenfaceClassifier):
    """The nearest training image along the directions in which the classes differ most.

    n_components: how many directions, as a count or a share; None for classes − 1, and at least 40.
    n_eigenfaces: the size of the face space in which they are sought.
    shrinkage: the share of the mean variance that is added to the scatter within classes.
    """

    def __init__(
        self,
        n_components: Components = None,
        *,
        n_eigenfaces: int = DEFAULT_COMPONENTS,
        shrinkage: float = SHRINKAGE,
    ) -> None:
        self.n_components = n_components
        self.n_eigenfaces = n_eigenfaces
        self.shrinkage = shrinkage

    def _fit(self, rows: np.ndarray, labels: np.ndarray, components: Components) -> None:
        check_scalar(self.n_eigenfaces, "n_eigenfaces", Integral, min_val=1)
        check_scalar(self.shrinkage, "shrinkage", Real, min_val=0, include_boundaries="neither")
        space, weights = fit_with_weights(rows, self.n_eigenfaces)
        directions = discriminant(weights, labels, components, self.shrinkage)
        self._space = replace(space, basis=directions.T @ space.basis)
        self._keep(weights @ directions, labels)
