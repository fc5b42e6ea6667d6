import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator
from sklearn.utils.validation import check_is_fitted

from eigenfaces.estimators import (
    EigenfaceClassifier,
    Eigenfaces,
    FisherfaceClassifier,
    LocalFeatures,
    SubspaceClassifier,
)


@pytest.mark.parametrize(
    "estimator",
    [
        Eigenfaces(),
        Eigenfaces(2, whiten=True),
        EigenfaceClassifier(),
        FisherfaceClassifier(),
        SubspaceClassifier(),
        LocalFeatures(image_shape=(1, -1)),
    ],
    ids=repr,
)
def test_scikit_learns_own_checks_pass(estimator):
    results = check_estimator(estimator, on_skip=None, on_fail=None)
    assert len(results) > 40
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


@pytest.mark.parametrize(
    "kind", [Eigenfaces, EigenfaceClassifier, FisherfaceClassifier, SubspaceClassifier, LocalFeatures]
)
@pytest.mark.parametrize("fitted_before", [False, True])
def test_after_a_failed_fit_an_estimator_is_not_fitted(faces, kind, fitted_before):
    images, names = faces[0][:8], faces[1][:8]
    for call in {"fit", "fit_transform"} & set(dir(kind)):
        estimator = kind().fit(images, names) if fitted_before else kind()
        with pytest.raises(ValueError, match="NaN"):
            getattr(estimator, call)(images * np.nan, names)
        with pytest.raises(NotFittedError):
            check_is_fitted(estimator)
        for use in {"predict", "transform", "inverse_transform", "residual", "distances"} & set(dir(kind)):
            with pytest.raises(NotFittedError):
                getattr(estimator, use)(images)


@pytest.mark.parametrize("classifier", [EigenfaceClassifier(), FisherfaceClassifier(), SubspaceClassifier()])
def test_a_grid_search_over_a_pipeline_of_images(faces, classifier):
    images, names, probes = faces
    pipeline = make_pipeline(LocalFeatures(), Eigenfaces(), classifier)
    search = GridSearchCV(pipeline, {"eigenfaces__n_components": [2, 25]}, cv=2, error_score="raise")
    assert search.fit(images[:40], names[:40]).best_params_ == {"eigenfaces__n_components": 25}
    assert np.mean(search.predict(probes[:10]) == names[:40:4]) >= 0.9
