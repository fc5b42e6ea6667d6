import numpy as np
import pytest
from scipy.spatial.distance import cdist

from eigenfaces.linalg.neighbours import distances, group_distances, nearest

POINTS = (np.random.default_rng(0).standard_normal((300, 20)) + 1000).astype(np.float32)


@pytest.mark.parametrize("count", [0, 1, 50])
def test_close_pairs_far_from_zero_keep_their_distances(count):
    queries = POINTS[:count] + np.float32(0.01)
    expected = cdist(queries, POINTS)
    np.testing.assert_allclose(distances(queries, POINTS), expected, rtol=1e-5)
    indices, found = nearest(queries, POINTS)
    np.testing.assert_array_equal(indices, expected.argmin(axis=1))
    np.testing.assert_allclose(found, expected.min(axis=1), rtol=1e-5)


def test_the_nearest_of_each_group():
    expected = [block.min(axis=1) for block in np.split(cdist(POINTS[:9], POINTS), [1, 120], axis=1)]
    found = group_distances(POINTS[:9], POINTS, np.array([0, 1, 120, 300]))
    np.testing.assert_allclose(found.T, expected, rtol=1e-5)
