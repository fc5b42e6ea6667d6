import numpy as np
import scipy.linalg

from eigenfaces.models.fisherfaces import discriminant
from tests.models.enrolled import enrolled, flat


def test_directions_solve_the_generalised_eigenproblem():
    rng = np.random.default_rng(0)
    labels = rng.integers(4, size=60)
    weights = rng.normal(size=(4, 8))[labels] + rng.normal(size=(60, 8)) @ rng.normal(size=(8, 8))
    weights -= weights.mean(axis=0)
    means = np.array([weights[labels == label].mean(axis=0) for label in labels])
    within = np.cov((weights - means).T, bias=True) + 0.1 * weights.var(axis=0).mean() * np.eye(8)
    expected = scipy.linalg.eigh(np.cov(means.T, bias=True), within)[1][:, :-4:-1]
    np.testing.assert_allclose(np.abs(discriminant(weights, labels, 3)), np.abs(expected), atol=1e-4)


def test_it_sees_past_lighting_that_misleads_eigenfaces():
    rng = np.random.default_rng(0)
    lighting = np.tensordot(rng.normal(size=(10, 12, 6)), rng.normal(size=(6, 12, 12)), 1)
    faces = 128 + 4 * rng.normal(size=(10, 1, 12, 12)) + 12 * lighting + rng.normal(size=lighting.shape)
    groups = faces.clip(0, 255).astype(np.uint8)
    probes, truth = flat(groups[:, 4:])

    def right(method):
        return np.mean(enrolled(method, *flat(groups[:, :4])).judge(probes).scores.argmax(axis=1) == truth)

    assert right("fisherfaces") > 0.9
    assert right("eigenfaces") < 0.6
