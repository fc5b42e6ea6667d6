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
