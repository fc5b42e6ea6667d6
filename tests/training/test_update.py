import numpy as np
import pytest

from eigenfaces import FaceSpace
from eigenfaces.errors import InputError
from eigenfaces.linalg.solve import fit_eigenspace
from tests.reference_svd import assert_matches_svd, samples, svd


def updated(space, rows, components):
    return FaceSpace(space, space.mean.shape).update(rows, components).eigenspace


@pytest.mark.parametrize("dtype", [np.uint8, np.float64])
@pytest.mark.parametrize("cuts", [[1], [30], [59], [1, 2, 3, 20, 21, 40]])
@pytest.mark.parametrize("width", [25, 400])
def test_nothing_is_lost_at_full_rank(dtype, cuts, width):
    rows = samples(60, width, dtype)
    first, *others = np.split(rows, cuts)
    space = fit_eigenspace(first, 100)
    for more in others:
        space = updated(space, more, 100)
    assert_matches_svd(space, rows, min(59, width))


@pytest.mark.parametrize("count", [300, 3000])
def test_a_cut_space_stays_close_and_its_mean_and_total_exact(count):
    rows = samples(300 + count, 200, np.float32)
    rows[300:] += 5
    space = updated(fit_eigenspace(rows[:300], 30), rows[300:], 30)
    mean, values, _ = svd(rows)
    np.testing.assert_allclose(space.mean, mean, rtol=1e-6)
    np.testing.assert_allclose(space.total_variance, values.sum(), rtol=1e-5)
    np.testing.assert_allclose(space.eigenvalues[:10], values[:10], rtol=5e-3)


@pytest.mark.parametrize("components", [0.9, None])
@pytest.mark.parametrize("count", [60, 2500])
def test_shares_and_the_knee_are_of_all_the_samples(components, count):
    rows = samples(20 + count, 200, decay=0.3)
    space = updated(fit_eigenspace(rows[:20], 1.0), rows[20:], components)
    assert len(space.basis) == pytest.approx(len(fit_eigenspace(rows, components).basis), abs=2)


def test_identical_samples_add_no_component():
    rows = np.full((4, 50), 77, np.uint8)
    space = updated(fit_eigenspace(rows, 3), rows, 3)
    assert (len(space.basis), space.count, space.total_variance) == (0, 8, 0)


def test_bad_rows_are_refused():
    space = fit_eigenspace(samples(9, 30), 3)
    with pytest.raises(InputError, match=r"\(9, 31\).*\(30,\)"):
        updated(space, samples(9, 31), 3)
    with pytest.raises(InputError, match="NaN"):
        updated(space, np.full((2, 30), np.inf), 3)
