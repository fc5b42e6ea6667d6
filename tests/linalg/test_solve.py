"""Every solver gives one answer: that of a float64 SVD."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from eigenfaces.errors import InputError
from eigenfaces.linalg import costs
from eigenfaces.linalg.solve import fit_eigenspace, fit_with_weights
from tests.reference_svd import assert_matches_svd, samples, svd

SHAPES = {"gram": (90, 2500), "covariance": (2500, 90), "iteration": (300, 600)}


def always(*_):
    return True


@pytest.fixture(params=SHAPES)
def shape(request, monkeypatch):
    """A shape of samples for each solver."""
    if request.param == "iteration":
        monkeypatch.setattr(costs, "iteration_pays", always)
    return SHAPES[request.param]


def check(rows, components, k=None):
    loose = {"values_within": 1e-3, "vectors_within": 0.05} if costs.iteration_pays is always else {}
    assert_matches_svd(fit_eigenspace(rows, components), rows, components if k is None else k, **loose)


@pytest.mark.parametrize(
    "dtype", [np.uint8, np.uint16, np.float16, np.float32, np.float64, np.int64, ">f4", np.int8]
)
def test_matches_the_svd(shape, dtype):
    check(samples(*shape, dtype), 20)


@pytest.mark.parametrize(("size", "dtype"), [((1030, 1100), np.uint8), ((1100, 1030), np.float32)])
def test_large_matrices_go_by_panels_and_lanczos(size, dtype):
    rows = samples(*size, dtype)
    values = svd(rows)[1]
    check(rows, None, np.count_nonzero(values >= values.sum() / min(size[0] - 1, size[1])))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32, np.float64])
@pytest.mark.parametrize("size", [(60, 2500), (2500, 60), (60, 60)])
def test_full_rank(size, dtype):
    check(samples(*size, dtype), 10_000, min(size[0] - 1, size[1]))


def test_black_and_white_images(shape):
    check(samples(*shape) > 128, 20)


def test_real_faces_at_full_rank(att_crops):
    faces = np.concatenate(list(att_crops.values()))
    check(faces, 40)
    check(faces, 1.0, len(faces) - 1)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.float64])
def test_duplicates_are_cut_at_the_rank(shape, dtype):
    check(samples(12, shape[1], dtype)[np.arange(shape[0]) % 12], 30, 11)


def test_one_pixel_of_difference_is_a_component():
    rows = np.full((6, 50_000), 250, np.uint8)
    rows[:3] = samples(3, 50_000)
    rows[5, 7] += 1
    check(rows, 5, 4)


@pytest.mark.parametrize(
    ("dtype", "scale", "offset"),
    [
        (np.float32, 1e18, 0),
        (np.float32, 1e-28, 0),
        (np.float32, 1, 1e6),
        (np.float64, 1e100, 0),
        (np.float64, 1e-100, 0),
        (np.float64, 1e-2, 1e9),
    ],
)
def test_any_units(shape, dtype, scale, offset):
    check((samples(*shape, np.float64) * scale + offset).astype(dtype), 20)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("gain", [1e2, 1e3, 1e4, 1e5])
def test_one_loud_pixel_hides_nothing(shape, dtype, gain):
    rows = samples(*shape, dtype)
    rows[:, 5] *= gain
    check(rows, 20)


@pytest.mark.parametrize("size", [(40, 2500), (2500, 40)])
def test_singular_values_over_ten_decades(size):
    random = np.random.default_rng(1)
    left, right = (np.linalg.qr(random.standard_normal((side, 30)))[0] for side in size)
    check((left * np.logspace(0, -10, 30)) @ right.T, 35, 30)


def test_noise_has_a_flat_spectrum(shape):
    check(np.random.default_rng(2).integers(0, 256, shape, np.uint8), 20)


@pytest.mark.parametrize("value", [0, 255, 0.1, np.float32(0.1)])
@pytest.mark.parametrize("components", [5, 0.9, None])
def test_identical_images_have_no_components(shape, value, components):
    rows = np.full(shape, value, np.uint8 if isinstance(value, int) else None)
    space = fit_eigenspace(rows, components)
    assert space.basis.shape == (0, shape[1])
    assert space.total_variance == 0
    np.testing.assert_allclose(space.mean, rows[0])
    np.testing.assert_allclose(space.residual(rows[:2]), 0, atol=1e-9)


def test_no_components_and_one_image(shape):
    check(samples(*shape), 0)
    check(samples(1, shape[1]), 3, 0)


def test_a_share_keeps_the_fewest_that_reach_it(shape):
    rows = samples(*shape)
    values = svd(rows)[1]
    check(rows, 0.95, 1 + np.searchsorted(values.cumsum(), 0.95 * values.sum()))


def test_the_knee_is_where_cumulative_variance_is_furthest_above_its_chord(shape):
    rows = samples(*shape)
    values = svd(rows)[1][: len(rows) - 1]
    chord = np.arange(1, len(values) + 1) / len(values)
    check(rows, None, 1 + np.argmax(values.cumsum() / values.sum() - chord))


@pytest.mark.parametrize("size", [(300, 3000), (3000, 300)])
def test_eight_bit_sums_are_exact_so_the_order_does_not_matter(size):
    rows = samples(*size)
    first, again = fit_eigenspace(rows, 30), fit_eigenspace(rows, 30)
    shuffled = fit_eigenspace(np.random.default_rng(0).permutation(rows), 30)
    np.testing.assert_array_equal(first.basis, again.basis)
    np.testing.assert_array_equal(first.mean, shuffled.mean)
    np.testing.assert_allclose(first.eigenvalues, shuffled.eigenvalues, rtol=1e-12)
    np.testing.assert_allclose(first.basis, shuffled.basis, atol=1e-6)


def test_the_weights_that_come_with_a_fit_are_its_projections(shape):
    rows = samples(*shape)
    space, weights = fit_with_weights(rows, 20)
    np.testing.assert_allclose(weights, space.project(rows), atol=1e-2, strict=True)


def test_mirrored_images_get_the_same_signs_in_any_order():
    images = samples(40, 400, np.float32).reshape(40, 20, 20)
    images = np.concatenate([images, images[:, :, ::-1]])
    np.testing.assert_allclose(
        fit_eigenspace(images, 20).basis, fit_eigenspace(images[::-1], 20).basis, atol=1e-4
    )


def test_strided_views_and_the_input_left_alone(shape):
    images = samples(shape[0], 2 * shape[1], np.float32).reshape(shape[0], 10, -1)
    images.flags.writeable = False
    check(images[:, :, : shape[1] // 10], 5)
    check(np.asfortranarray(images.reshape(shape[0], -1)[:, ::2]), 5)


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e300])
@pytest.mark.parametrize("row", [0, -1])
def test_non_finite_values_are_refused(shape, bad, row):
    rows = samples(*shape, np.float64)
    rows[row, 3] = bad
    with pytest.raises(InputError, match=r"NaN or infinity|too large"):
        fit_eigenspace(rows, 5)


@pytest.mark.parametrize("components", [-1, 0.0, 1.5, 40.0, True, "40", float("nan")])
def test_bad_components_are_refused(components):
    with pytest.raises(InputError, match="count such as 40"):
        fit_eigenspace(samples(5, 5), components)


@settings(max_examples=150)
@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=9)), st.sampled_from("Bfd"))
def test_any_small_matrix_is_rebuilt_at_its_rank(rows, dtype):
    space = fit_eigenspace(rows.astype(dtype), 1.0)
    assert len(space.basis) == np.linalg.matrix_rank(rows - rows.mean(axis=0), tol=1e-8)
    np.testing.assert_allclose(space.reconstruct(space.project(rows)), rows, atol=2e-3)


def test_fitting_needs_no_scipy():
    code = (
        "import sys, numpy; from eigenfaces import FaceSpace\n"
        "FaceSpace.fit(numpy.random.rand(300, 400), 20)\n"
        "assert not {'scipy', 'dask', 'PIL'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
