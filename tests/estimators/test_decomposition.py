import numpy as np
import pytest
from sklearn.decomposition import PCA

from eigenfaces.errors import InputError
from eigenfaces.estimators import Eigenfaces

ATTRIBUTES = ["components_", "explained_variance_", "explained_variance_ratio_", "singular_values_", "mean_"]


def flat(images, dtype=np.float64):
    return images.reshape(len(images), -1).astype(dtype)


def assert_close(found, expected):
    assert np.shape(found) == np.shape(expected)
    np.testing.assert_allclose(found, expected, atol=2e-4 * np.abs(expected).max())


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.float64])
@pytest.mark.parametrize("whiten", [False, True])
@pytest.mark.parametrize("components", [12, 0.8])
@pytest.mark.parametrize("step", [1, 8], ids=["wide", "tall"])
def test_it_stands_in_for_pca(faces, dtype, whiten, components, step):
    rows, probes = (flat(images[:, ::step, ::step], dtype) for images in faces[::2])
    rows.flags.writeable = False
    ours = Eigenfaces(n_components=components, whiten=whiten, svd_solver="randomized", random_state=3)
    pca = PCA(n_components=components, whiten=whiten, svd_solver="full")
    weights = ours.fit_transform(rows)
    assert weights.dtype == np.result_type(dtype, np.float32)
    assert_close(weights, pca.fit_transform(rows.astype(float)))
    for name in [*ATTRIBUTES, "noise_variance_", "n_components_", "n_samples_", "n_features_in_"]:
        assert_close(getattr(ours, name), getattr(pca, name))
    assert_close(ours.transform(probes), pca.transform(probes))
    rebuilt = pca.inverse_transform(pca.transform(probes))
    assert_close(ours.inverse_transform(ours.transform(probes)), rebuilt)
    assert_close(ours.inverse_transform(ours.transform(probes)[0]), rebuilt[0])
    assert_close(ours.residual(probes), np.linalg.norm(probes - rebuilt, axis=1))


def test_it_takes_every_argument_of_pca():
    assert Eigenfaces().get_params() == PCA().get_params()


def test_a_count_past_the_rank_keeps_its_width_and_whitens_to_zero(faces):
    images, _, probes = faces
    assert Eigenfaces().fit(images).n_components_ == 59
    model = Eigenfaces(60, whiten=True)
    assert model.fit_transform(images).shape == (60, 60)
    assert model.components_.shape == (60, 56 * 46)
    assert not model.transform(probes)[:, -1].any()
    assert_close(model.inverse_transform(model.transform(images)), flat(images))


@pytest.mark.parametrize("batch", [1, 7, 40])
def test_partial_fit_at_full_rank_equals_one_fit(faces, batch):
    images = faces[0][:41]
    grown, whole = Eigenfaces(41), PCA(20, svd_solver="full").fit(flat(images))
    for start in range(0, len(images), batch):
        grown.partial_fit(images[start : start + batch])
    assert grown.n_samples_seen_ == 41
    assert_close(grown.mean_, whole.mean_)
    assert_close(grown.explained_variance_ratio_[:20], whole.explained_variance_ratio_)
    assert_close(grown.components_[:5], whole.components_[:5])


def test_images_of_another_shape_are_refused(faces):
    images, _, probes = faces
    model = Eigenfaces(5).fit(list(images))
    np.testing.assert_array_equal(model.transform(probes), model.transform(flat(probes, np.uint8)))
    with pytest.raises(InputError, match=r"\(46, 56\).*\(56, 46\)"):
        model.transform(probes.mT)
    with pytest.raises(InputError, match="unequal"):
        model.transform([probes[0], probes[1][1:]])
    with pytest.raises(InputError, match="5 components"):
        model.inverse_transform(np.ones((1, 4)))
    with pytest.raises(InputError, match="mle"):
        Eigenfaces("mle").fit(images)
