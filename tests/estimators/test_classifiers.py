import pickle

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score

from eigenfaces.estimators import EigenfaceClassifier, FisherfaceClassifier, SubspaceClassifier


@pytest.fixture
def shuffled(faces):
    images, names, probes = faces
    order = np.random.default_rng(0).permutation(len(images))
    return images.reshape(60, -1)[order], names[order], probes.reshape(15, -1)


def nearest_of_each(transform, rows, names, probes):
    gaps = cdist(transform(probes), transform(rows))
    return np.column_stack([gaps[:, names == name].min(axis=1) for name in np.unique(names)])


def test_eigenface_distances_are_those_between_pca_weights(shuffled):
    rows, names, probes = shuffled
    expected = nearest_of_each(PCA(20, svd_solver="full").fit(rows).transform, *shuffled)
    model = EigenfaceClassifier(20).fit(rows, names)
    np.testing.assert_allclose(model.distances(probes), expected, rtol=1e-4)
    np.testing.assert_array_equal(model.predict(probes), np.unique(names)[expected.argmin(axis=1)])


def test_fisherfaces_without_shrinkage_are_lda_on_pca_weights(shuffled):
    rows, names, probes = shuffled
    pca = PCA(25, svd_solver="full").fit(rows)
    lda = LinearDiscriminantAnalysis(solver="eigen").fit(pca.transform(rows), names)
    expected = nearest_of_each(lambda X: lda.transform(pca.transform(X)), *shuffled)
    model = FisherfaceClassifier(14, n_eigenfaces=25, shrinkage=1e-9).fit(rows, names)
    found = model.distances(probes)
    np.testing.assert_allclose(found / found.mean(), expected / expected.mean(), rtol=1e-3)


def test_subspace_distances_are_least_squares_residuals(shuffled):
    rows, names, probes = shuffled
    found = SubspaceClassifier().fit(rows, names).distances(probes)
    for column, name in enumerate(np.unique(names)):
        mean = rows[names == name].mean(axis=0)
        span, targets = (rows[names == name] - mean).T, (probes - mean).T
        expected = np.linalg.norm(span @ np.linalg.lstsq(span, targets)[0] - targets, axis=0)
        np.testing.assert_allclose(found[:, column], expected, rtol=1e-4)


def test_a_subspaces_means_and_bases_give_the_least_squares_fit(shuffled):
    rows, names, probes = shuffled
    model = SubspaceClassifier().fit(rows, names)
    for name, mean, basis in zip(model.classes_, model.means_, model.bases_, strict=True):
        own = rows[names == name]
        np.testing.assert_allclose(mean, own.mean(axis=0))
        assert basis.shape == (3, rows.shape[1])
        span, targets = (own - own.mean(axis=0)).T, (probes - mean).T
        np.testing.assert_allclose(
            basis.T @ (basis @ targets), span @ np.linalg.lstsq(span, targets)[0], atol=1e-2
        )


@pytest.mark.parametrize("components", [None, 4, 0.8])
@pytest.mark.parametrize("cuts", [[1, 2, 3, 200], [150, 151]])
def test_subspaces_fitted_in_parts_equal_one_fit(components, cuts):
    digits, values = load_digits(return_X_y=True)
    digits, values, probes = digits[399::-1], values[399::-1], digits[400:450]
    whole, grown = SubspaceClassifier(components).fit(digits, values), SubspaceClassifier(components)
    for rows, labels in zip(np.split(digits.copy(), cuts), np.split(values, cuts), strict=True):
        grown.partial_fit(rows, labels)
        rows[:] = 0
    np.testing.assert_array_equal(grown.classes_, whole.classes_)
    np.testing.assert_allclose(grown.means_, whole.means_)
    np.testing.assert_allclose(np.vstack(grown.bases_), np.vstack(whole.bases_), atol=1e-9)
    np.testing.assert_allclose(grown.distances(probes), whole.distances(probes), rtol=1e-6)


def test_a_refused_batch_changes_nothing(shuffled):
    rows, names, probes = shuffled
    model = SubspaceClassifier().fit(rows, names)
    before = model.distances(probes)
    for batch, labels, cause in [
        (np.vstack([probes[0], probes[1] * np.nan]), [names[0], "somebody new"], "NaN"),
        (probes[:1], [7], "labels of type"),
        (probes[:1, 1:], names[:1], "features"),
    ]:
        with pytest.raises(ValueError, match=cause):
            model.partial_fit(batch, labels)
    np.testing.assert_array_equal(model.classes_, np.unique(names))
    np.testing.assert_array_equal(model.distances(probes), before)


def test_one_class_tells_twos_from_other_digits():
    digits, values = load_digits(return_X_y=True)
    seen = np.flatnonzero(values == 2)[::2]
    model = SubspaceClassifier(10).fit(digits[seen], values[seen])
    assert roc_auc_score(np.delete(values, seen) == 2, np.delete(model.score_samples(digits), seen)) > 0.97


def test_a_crowd_of_subspaces_survives_pickling():
    random = np.random.default_rng(0)
    centres = random.normal(size=(400, 90))
    rows = centres.repeat(3, axis=0) + random.normal(scale=0.2, size=(1200, 90))
    model = pickle.loads(pickle.dumps(SubspaceClassifier().fit(rows, np.arange(1200) // 3)))
    np.testing.assert_array_equal(model.predict(centres[::20]), np.arange(0, 400, 20))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [EigenfaceClassifier, FisherfaceClassifier, SubspaceClassifier])
def test_one_picture_each_and_identical_pictures_work(faces, kind):
    images, names, _ = faces
    assert kind().fit(images, np.arange(60)).score(images ^ 1, np.arange(60)) == 1
    assert np.isfinite(kind().fit(0 * images, names).distances(images)).all()
