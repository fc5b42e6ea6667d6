import numpy as np
import pytest

from eigenfaces.models.cosine import WhitenedCosine, scatter_space
from eigenfaces.models.scorer import Templates, unit


@pytest.mark.parametrize("shape", [(1, 5), (7, 30), (40, 6)])
def test_the_space_is_that_of_the_scatter_about_the_origin(shape):
    rows = 3 + np.random.default_rng(0).normal(size=shape)
    space = scatter_space(rows, None)
    scatter = space.basis.T * space.eigenvalues * (space.count - 1) @ space.basis
    np.testing.assert_allclose(scatter, rows.T @ rows, rtol=1e-5)


@pytest.mark.parametrize("counts", [[1], [3, 1, 20], [5] * 60])
def test_scores_and_profiles_equal_the_formulas(counts):
    random = np.random.default_rng(0)
    people = [(random.normal(size=128) + random.normal(size=(count, 128))).astype("f4") for count in counts]
    probes, units = random.normal(size=(9, 128)).astype("f4"), [unit(own.astype(float)) for own in people]
    scatter = sum(own.T @ own * min(1, 8 / len(own)) for own in units)
    ridge, means = (np.minimum(counts, 8).sum() + 300) / 128, np.array([own.mean(axis=0) for own in units])
    directions = unit(np.linalg.solve(scatter + ridge * np.eye(128), means.T).T)
    agreement = [(own @ own.T)[np.triu_indices(len(own), 1)].mean() if len(own) > 1 else 0 for own in units]

    scorer = WhitenedCosine.fit(np.concatenate(people), np.repeat(range(len(counts)), counts))
    templates = Templates.stack(scorer.templates(people), people.__getitem__)
    scores, profiles = scorer.compare(probes, templates).scores, scorer.profiles(templates)
    np.testing.assert_allclose(scores, unit(probes) @ directions.T, atol=1e-4)
    np.testing.assert_allclose(profiles[:3], [counts, agreement, np.vecdot(means, directions)], atol=1e-4)
    products = means @ directions.T
    likenesses = scorer.likenesses(templates, range(len(counts)))
    np.testing.assert_allclose(likenesses, products / products.diagonal(), atol=1e-3)
    assert np.dot(*scorer.evidence(probes[0], templates, 0).products[0]) == pytest.approx(
        scores[0, 0], abs=1e-5
    )
