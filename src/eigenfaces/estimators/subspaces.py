"""One mean and one basis for each class, as a classifier that can grow."""

from typing import Any, Self

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.estimators.classifiers import NearestClassifier
from eigenfaces.estimators.validation import rows_like_fitted
from eigenfaces.linalg.choice import Components
from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.linalg.solve import fit_eigenspace
from eigenfaces.models import flats
from eigenfaces.models.scorer import BATCH, Templates
from eigenfaces.models.subspaces import DEFAULT_COMPONENTS
from eigenfaces.sampling import by_label


class SubspaceClassifier(NearestClassifier):
    """The class whose own mean and basis leave the smallest least-squares residual. One class is enough.

    n_components: the most that a class may have; None for 25. A share of the variance stands for the
        smallest count that gives every class that share.

    After a fit, `means_` is (classes, d), and `bases_` lists each class's orthonormal rows (k, d).
    """

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Add images, of known classes or new ones. The result is that of one `fit` to all images so far.

        `classes` is taken as scikit-learn's other classifiers take it, and is not needed.
        """
        if not hasattr(self, "classes_"):
            return self.fit(X, y)
        rows = rows_like_fitted(self, X)
        names, labels = np.unique(self._checked_labels(rows, y), return_inverse=True)
        if (names.dtype.kind in "buif") != (self.classes_.dtype.kind in "buif"):
            raise InputError(f"y has labels of type {names.dtype}, but the classes are {self.classes_.dtype}")
        images = dict(zip(self.classes_.tolist(), self._images, strict=True))
        spaces = dict(zip(self.classes_.tolist(), self._spaces, strict=True))
        for name, more in zip(names.tolist(), _by_class(rows, labels), strict=True):
            images[name] = np.concatenate([images[name], more]) if name in images else more
            spaces.pop(name, None)
        merged = np.union1d(self.classes_, names)
        order = merged.tolist()
        self._learn(
            [images[name] for name in order], [spaces.get(name) for name in order], self._components()
        )
        self.classes_ = merged
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # in the checks' two dimensions, all flats cross
        return tags

    def _fit(self, rows: np.ndarray, labels: np.ndarray, components: Components) -> None:
        images = _by_class(rows, labels)
        self._learn(images, [None] * len(images), components)

    def _learn(
        self, images: list[np.ndarray], known: list[Eigenspace | None], components: Components
    ) -> None:
        """Fit the classes whose spaces are not known. Nothing changes unless all of them can be fitted."""
        if isinstance(components, float):
            components = max(len(fit_eigenspace(each, components).basis) for each in images) or 1
        # A flat that filled the whole space would fit everything.
        rank = min(components or DEFAULT_COMPONENTS, images[0].shape[1] - 1)
        spaces = [
            space if space and rank == self.n_components_ else fit_eigenspace(each, rank)
            for each, space in zip(images, known, strict=True)
        ]
        self._images, self._spaces = images, spaces
        self.means_ = np.array([space.mean for space in spaces])
        self.bases_ = [space.basis for space in spaces]
        self.n_components_: int = rank
        self._origin = self.means_.mean(axis=0)  # measuring from near the data keeps float32 accurate
        self._flats = Templates.stack(
            [flats.flat_rows(space, self._origin) for space in spaces], images.__getitem__
        )

    def _distances(self, rows: np.ndarray) -> np.ndarray:
        batches = (rows[start : start + BATCH] for start in range(0, len(rows), BATCH))
        return np.concatenate([flats.residuals(batch - self._origin, self._flats) for batch in batches])


def _by_class(rows: np.ndarray, labels: np.ndarray) -> list[np.ndarray]:
    """A copy of each class's rows, in the order of the labels."""
    order = np.argsort(labels, kind="stable")
    return [rows[indices] for indices in by_label(order, labels[order])]
