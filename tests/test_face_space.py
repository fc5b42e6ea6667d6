import io

import numpy as np
import pytest
from PIL import Image

from eigenfaces import FaceSpace
from eigenfaces.errors import InputError
from tests.reference_svd import assert_matches_svd, samples, svd

IMAGES = samples(40, 120).reshape(40, 12, 10)
SPACE = FaceSpace.fit(IMAGES[:30], 8)


def test_the_textbook_quantities():
    mean, values, vectors = svd(IMAGES[:30])
    centred = IMAGES[30:].reshape(10, -1) - mean
    weights = centred @ vectors[:8].T
    assert (SPACE.mean.shape, SPACE.eigenfaces.shape, SPACE.n_images) == ((12, 10), (8, 12, 10), 30)
    np.testing.assert_allclose(SPACE.variance_shares, values[:8] / values.sum(), rtol=1e-6)
    np.testing.assert_allclose(SPACE.project(IMAGES[30:]), weights, atol=1e-3)
    np.testing.assert_allclose(
        SPACE.reconstruct(weights).reshape(10, -1), mean + weights @ vectors[:8], atol=1e-3
    )
    misfit = np.linalg.lstsq(vectors[:8].T, centred.T)[1]
    np.testing.assert_allclose(SPACE.residual(IMAGES[30:]), np.sqrt(misfit), rtol=1e-5)


def test_one_image_in_any_form(tmp_path):
    picture, weights = Image.fromarray(IMAGES[35]), SPACE.project(IMAGES[35:36])[0]
    picture.save(tmp_path / "face.png")
    for image in (
        IMAGES[35],
        IMAGES[35].ravel(),
        IMAGES[35] * 1.0,
        IMAGES[35].tolist(),
        picture,
        tmp_path / "face.png",
    ):
        np.testing.assert_allclose(SPACE.project(image), weights, atol=1e-3, strict=True)
        assert np.ndim(SPACE.residual(image)) == 0
    assert SPACE.reconstruct(weights).shape == (12, 10)
    assert SPACE.project(picture.resize((50, 60))).shape == (8,)
    assert SPACE.project([picture]).shape == SPACE.project(tmp_path).shape == (1, 8)


@pytest.mark.parametrize("count", [0, 1, 40_000])
def test_stacks_of_any_length(count):
    chosen = np.arange(count) % 40
    np.testing.assert_allclose(SPACE.project(IMAGES[chosen]), SPACE.project(IMAGES)[chosen], atol=1e-3)
    np.testing.assert_allclose(SPACE.residual(IMAGES[chosen]), SPACE.residual(IMAGES)[chosen], rtol=1e-5)
    assert SPACE.reconstruct(np.zeros((count, 8))).shape == (count, 12, 10)


def test_the_residual_of_a_face_in_the_space_is_nearly_zero():
    assert FaceSpace.fit(IMAGES, 1.0).residual(IMAGES).max() < 2e-3


@pytest.mark.parametrize("method", [SPACE.project, SPACE.residual, SPACE.update])
def test_wrong_shapes_name_both(method):
    with pytest.raises(InputError, match=r"\(10, 12\).*\(12, 10\).*transposed"):
        method(IMAGES[0].T)
    with pytest.raises(InputError, match=r"\(40, 10, 12\).*\(12, 10\).*transposed"):
        method(IMAGES.transpose(0, 2, 1))
    with pytest.raises(InputError, match=r"\(12, 10, 3\).*\(12, 10\)"):
        method(np.zeros((12, 10, 3)))
    with pytest.raises(InputError, match="NaN"):
        method(np.full((12, 10), np.nan))


def test_bad_weights_and_sizes():
    with pytest.raises(InputError, match=r"\(7,\).*\(8,\)"):
        SPACE.reconstruct(np.zeros(7))
    with pytest.raises(InputError, match="not scaled"):
        FaceSpace.fit(IMAGES, size=(5, 6))
    with pytest.raises(InputError, match="no size"):
        FaceSpace.fit(IMAGES, size="5x6")


def test_an_update_keeps_the_count_first_asked_for_even_through_a_file(tmp_path):
    first = FaceSpace.fit(IMAGES[:4], 20)
    first.save(tmp_path / "model")
    grown = (
        FaceSpace.load(tmp_path / "model")
        .update(IMAGES[4])
        .update(IMAGES[5].ravel())
        .update(list(IMAGES[6:]))
    )
    assert first.n_components == 3
    assert_matches_svd(grown.eigenspace, IMAGES, 20)
    assert first.update(IMAGES[4:], 6).n_components == 6


def test_a_space_with_no_components_is_its_mean():
    space = FaceSpace.fit(IMAGES[:1], 5)
    assert space.eigenfaces.shape == (0, 12, 10)
    np.testing.assert_array_equal(space.reconstruct(space.project(IMAGES[1])), IMAGES[0])
    assert space.residual(IMAGES[1]) == pytest.approx(np.linalg.norm(IMAGES[1] * 1.0 - IMAGES[0]))
    assert "0 eigenfaces" in space._repr_html_()


def test_it_shows_itself_in_a_notebook():
    assert SPACE._repr_html_().count("<img") == 8
    assert Image.open(io.BytesIO(SPACE._repr_png_())).size == (8 * 93 + 7 * 4, 112)
    assert FaceSpace.fit(IMAGES.reshape(40, -1), 3)._repr_html_() is None
