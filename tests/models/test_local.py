import numpy as np
import pytest

from eigenfaces.features.cohort import cohort_for
from eigenfaces.features.local import LENGTH, describe
from eigenfaces.models.faceness import LIMIT
from eigenfaces.models.local import Local
from eigenfaces.models.scorer import Templates, unit

HALF = LENGTH // 2


@pytest.fixture(scope="module")
def faces(att_crops):
    """Five crops (p, 5, h, w) of each of 24 people, and their features."""
    crops = np.array([own[:5] for own in att_crops.values() if len(own) >= 5][:24])
    return crops, np.array([describe(own) for own in crops])


def fitted(features, components=None):
    return Local.fit(
        np.concatenate(features), np.repeat(range(len(features)), list(map(len, features))), components
    )


def enrolled(method, features):
    return Templates.stack(method.templates(list(features)), features.__getitem__)


def test_scores_equal_the_formula_in_float64(faces):
    features, basis = faces[1][:12].astype(float), cohort_for("local").basis
    features[..., :HALF] -= features[..., :HALF] @ basis.T @ basis
    own, probes = features[:6, :3], features[:, 4]
    means, whitened = own.mean(axis=1), []
    scatter = (own - means[:, None] + 0.5 * means[:, None]).reshape(-1, LENGTH)
    for half, ridge in ((slice(HALF), 0.03), (slice(HALF, None), 0.006)):
        rows, part = scatter[:, half], means[:, half]
        # α(S + αI)⁻¹ by Woodbury's identity
        whitened.append(
            part - part @ rows.T @ np.linalg.solve(rows @ rows.T + ridge * np.eye(len(rows)), rows)
        )
    expected = unit(probes) @ unit(np.hstack(whitened)).T

    method = fitted(faces[1][:6, :3])
    found = method.compare(faces[1][:12, 4], enrolled(method, faces[1][:6, :3]))
    np.testing.assert_allclose(found.scores, expected, atol=0.012)  # four bits a value


@pytest.mark.parametrize(("pictures", "least"), [(1, 0.8), (4, 0.95)])
def test_unseen_pictures_are_recognised(faces, pictures, least):
    own = faces[1][:, :pictures]
    method = fitted(own)
    found = method.compare(faces[1][:, 4], enrolled(method, own))
    assert (found.scores.argmax(axis=1) == np.arange(24)).mean() >= least
    assert found.residuals.max() <= LIMIT


def test_people_who_join_after_the_fit_are_recognised(faces):
    method = fitted(faces[1][:12, :4])
    scores = method.compare(faces[1][12:, 4], enrolled(method, faces[1][:, :4])).scores
    assert (scores.argmax(axis=1) == np.arange(12, 24)).mean() > 0.9


def test_evidence_sums_to_the_score(faces):
    method = fitted(faces[1][:3, :4])
    templates, probe = enrolled(method, faces[1][:3, :4]), faces[1][0, 4]
    products = [np.dot(*method.evidence(probe, templates, person).products[0]) for person in range(3)]
    np.testing.assert_allclose(products, method.compare(probe[None], templates).scores[0], atol=1e-5)


def test_a_large_gallery_answers_as_a_small_one(faces):
    random = np.random.default_rng(0)
    cells = faces[1][12:].reshape(60, 120, -1)
    crowd = [cells[random.integers(0, 60, 120), range(120)].reshape(1, -1) for _ in range(800)]
    method, probes = fitted(crowd[:310], 40), faces[1][:12, 4]
    few = method.compare(probes, enrolled(method, faces[1][:12, :4])).scores
    everyone = enrolled(method, [*faces[1][:12, :4], *crowd])
    many = method.compare(probes, everyone).scores
    np.testing.assert_array_equal(many.argmax(axis=1), few.argmax(axis=1))
    np.testing.assert_allclose(many.max(axis=1), few.max(axis=1), atol=2e-3)
    assert everyone.of(0).nbytes < 3200


def test_components_are_a_count_or_a_share(faces):
    own = faces[1][:5]
    assert fitted(own, 7).components == 7
    assert fitted(own, 1000).components == 2 * 25
    assert 0 < fitted(own, 0.5).components < fitted(own, 0.9).components < 2 * 24


@pytest.mark.parametrize("people", [1, 3])
@pytest.mark.parametrize("grey", [0, 200, None])
def test_flat_or_identical_pictures_give_numbers(faces, people, grey):
    crop = faces[0][0, 0] if grey is None else np.full((112, 92), grey, np.uint8)
    crops = np.broadcast_to(crop, (people, 2, 112, 92))
    features = [describe(own) for own in crops]
    method = fitted(features)
    templates = enrolled(method, features)
    found = method.compare(np.vstack([features[0][0], faces[1][1, 0]]), templates)
    assert all(
        np.isfinite(values).all() for values in (found.scores, found.residuals, *method.profiles(templates))
    )
    assert (found.residuals[0] <= LIMIT) == (grey is None)
