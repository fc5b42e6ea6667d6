"""The `local` method's features as a transformer."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_array

from eigenfaces.errors import InputError
from eigenfaces.estimators.validation import rows_like_fitted, rows_to_fit, unfitted_on_failure
from eigenfaces.features.local import describe
from eigenfaces.imaging.pixels import to_bytes


class LocalFeatures(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Unit-length float32 features of aligned grey faces, which lighting changes far less than pixels.

    image_shape: the (height, width) of an image, one of which may be -1. Needed only if X has flat rows.

    Pixels may run from 0 to 1 or to 255. Nothing is learned from X but its shape.
    """

    def __init__(self, image_shape: tuple[int, int] | None = None) -> None:
        self.image_shape = image_shape

    @unfitted_on_failure
    def fit(self, X: Any, y: Any = None) -> Self:
        rows = self._checked(rows_to_fit(self, X))
        if not (shape := self.image_shape or self.image_shape_):
            raise InputError("X has flat rows; give image_shape=(height, width), or images (n, h, w)")
        try:
            height, width = rows[0].reshape(shape).shape
        except (TypeError, ValueError):
            raise InputError(f"image_shape is {shape!r}, but X has {rows.shape[1]} feature(s)") from None
        if self.image_shape_ not in (None, (height, width)):
            raise InputError(f"image_shape is {shape!r}, but X has images of shape {self.image_shape_}")
        self.image_shape_: tuple[int, int] = height, width
        self._n_features_out = self._describe(rows[:1]).shape[1]
        return self

    def transform(self, X: Any) -> np.ndarray:
        return self._describe(self._checked(rows_like_fitted(self, X)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = self.image_shape is not None
        tags.input_tags.three_d_array = tags.input_tags.positive_only = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _checked(self, rows: np.ndarray) -> np.ndarray:
        return check_array(rows, ensure_non_negative=True, estimator=self, input_name="X")

    def _describe(self, rows: np.ndarray) -> np.ndarray:
        crops = np.array([to_bytes(row, f"image {index}") for index, row in enumerate(rows)])
        return describe(crops.reshape(len(rows), *self.image_shape_))
