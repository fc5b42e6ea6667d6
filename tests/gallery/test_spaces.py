import numpy as np
import pytest

from eigenfaces import Gallery
from eigenfaces.errors import NotFoundError


@pytest.fixture(scope="module")
def crops(att_crops, people):
    return {name: att_crops[name] for name in list(people)[:5]}


def enrolled(crops, method, **options):
    gallery = Gallery(":memory:", method=method, crops=True, **options)
    gallery.enroll_all({name: own[:4] for name, own in crops.items()})
    return gallery


def scores(gallery, probe):
    return dict(gallery.identify(probe, top=5)[0].candidates)


@pytest.mark.parametrize("method", ["eigenfaces", "subspaces", "local"])
@pytest.mark.parametrize("name", [None, "s5"])
def test_a_space_is_that_of_an_svd(crops, method, name):
    images = crops[name][:4] if name else np.concatenate([own[:4] for own in crops.values()])
    rows = images.reshape(len(images), -1).astype(float)
    _, values, directions = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    with enrolled(crops, method) as gallery:
        space = gallery.face_space(name)
    np.testing.assert_allclose(space.mean, images.mean(axis=0), atol=1e-3)
    np.testing.assert_allclose(space.eigenvalues, values[:-1] ** 2 / (len(rows) - 1), rtol=1e-4)
    cosines = np.vecdot(space.eigenfaces.reshape(len(rows) - 1, -1), directions[:-1])
    np.testing.assert_allclose(np.abs(cosines), 1, atol=1e-4)


@pytest.mark.parametrize("components", [None, 2, 0.8])
def test_the_spaces_give_the_gallerys_own_scores(crops, components):
    probe = crops["s5"][5]
    with enrolled(crops, "subspaces", components=components) as gallery:
        expected = {name: -gallery.face_space(name).residual(probe) for name in crops}
        assert scores(gallery, probe) == pytest.approx(expected, rel=1e-4)
    with enrolled(crops, "eigenfaces", components=components) as gallery:
        space = gallery.face_space()
        gaps = {name: space.project(own[:4]) - space.project(probe) for name, own in crops.items()}
        expected = {name: -np.linalg.norm(own, axis=1).min() for name, own in gaps.items()}
        assert scores(gallery, probe) == pytest.approx(expected, rel=1e-4)


def test_the_shared_space_is_the_one_in_use_until_the_next_fit(crops, monkeypatch):
    monkeypatch.setattr("eigenfaces.gallery.model_update.ALWAYS_REFIT_PICTURES", 0)
    with enrolled(crops, "eigenfaces") as gallery:
        gallery.enroll("s5", crops["s5"][4])
        assert gallery.summary()["added_since_fit"] == 1
        [explanation] = gallery.explain(crops["s5"][5])
        np.testing.assert_allclose(
            gallery.face_space().project(crops["s5"][5]), explanation.weights, atol=0.01
        )


def test_the_components_counted_are_those_in_use(crops):
    with enrolled(crops, "subspaces") as gallery:
        assert gallery.summary()["components"] == gallery.face_space("s5").n_components == 3
        assert gallery.face_space(n_components=7).n_components == 7
        with pytest.raises(NotFoundError, match="nobody named"):
            gallery.face_space("nobody")
