"""scikit-learn's checks of X, without its copies and its pass over every pixel."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import validate_data

from eigenfaces.errors import InputError

Result = TypeVar("Result")


def unfitted_on_failure(fit: Callable[..., Result]) -> Callable[..., Result]:
    """A fit that fails leaves the estimator unfitted, and not with parts of two fits."""

    @wraps(fit)
    def guarded(estimator: Any, *arguments: Any, **options: Any) -> Result:
        try:
            return fit(estimator, *arguments, **options)
        except BaseException:
            for name in [name for name in vars(estimator) if name.endswith("_")]:
                delattr(estimator, name)
            raise

    return guarded


def rows_to_fit(estimator: Any, X: Any) -> np.ndarray:
    """Rows (n, d) of rows or of images (n, h, w), in their own type. The solver refuses NaN as it goes."""
    X, shape = _flattened(X)
    rows = validate_data(estimator, X, ensure_all_finite=False)
    estimator.image_shape_ = shape
    return rows


def rows_like_fitted(estimator: Any, X: Any) -> np.ndarray:
    """Rows (n, d) that agree with those of the fit. Pass them through `finite_result`, which refuses NaN."""
    if not hasattr(estimator, "image_shape_"):
        raise NotFittedError(f"this {type(estimator).__name__} is not fitted yet; call fit first")
    X, shape = _flattened(X)
    if shape and estimator.image_shape_ not in (None, shape):
        raise InputError(f"X has images of shape {shape}, but those of the fit had {estimator.image_shape_}")
    # For one image, scikit-learn's checks would take longer than the answer.
    is_plain = type(X) is np.ndarray and X.dtype.kind in "uif" and X.size
    if (
        is_plain
        and X.shape[1:] == (estimator.n_features_in_,)
        and not hasattr(estimator, "feature_names_in_")
    ):
        return X
    return validate_data(estimator, X, reset=False, ensure_all_finite=False)


def finite_result(measure: Callable[[np.ndarray], np.ndarray], rows: np.ndarray) -> np.ndarray:
    """`measure(rows)`. NaN and infinity spread to the result, which is much smaller to search."""
    with np.errstate(invalid="ignore", over="ignore"):
        result = measure(rows)
    if not np.isfinite(result).all():
        raise InputError("X holds NaN, infinity or values too large to square")
    return result


def _flattened(X: Any) -> tuple[Any, tuple[int, ...] | None]:
    """X with one row an image, and the images' shape if X showed it."""
    if isinstance(X, list | tuple) and X and np.ndim(X[0]) == 2:
        if len(shapes := {np.shape(image) for image in X}) > 1:
            raise InputError(f"X has images of unequal shapes, such as {min(shapes)} and {max(shapes)}")
        X = np.array(X)
    if isinstance(X, np.ndarray) and X.ndim == 3:
        return X.reshape(len(X), X.shape[1] * X.shape[2]), X.shape[1:]
    return X, None
