import numpy as np
import pytest

from eigenfaces.features.local import LENGTH, describe
from eigenfaces.models import local_prior
from eigenfaces.models.local import Local
from eigenfaces.models.local_space import gains
from eigenfaces.models.scorer import Templates
from eigenfaces.store.arrays import pack, unpack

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


def enrolled(method, features, crops=None):
    return Templates.stack(method.templates(list(features)), lambda person: crops[person])


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def test_scores_equal_the_formula_in_float64(faces):
    own, probes = faces[1][:6, :3].astype(float), faces[1][:12, 4].astype(float)
    means = own.mean(axis=1)
    centre = means.mean(axis=0)
    scatter = (own - means[:, None] + 0.5 * (means - centre)[:, None]).reshape(-1, LENGTH)
    both, products = np.vstack([probes, means]) - centre, 0
    for half, ridge in ((slice(HALF), 0.03), (slice(HALF, None), 0.006)):
        rows, part = scatter[:, half], both[:, half]
        # α(S + αI)⁻¹ by Woodbury's identity
        whitened = part - part @ rows.T @ np.linalg.solve(rows @ rows.T + ridge * np.eye(len(rows)), rows)
        products = products + whitened @ part.T
    lengths = np.sqrt(products.diagonal())
    plain = np.einsum("nd,pmd->npm", unit(probes[:, :HALF]), unit(own[..., :HALF])).max(axis=2)
    share = local_prior.whitened_share(6)
    expected = share * (products / np.outer(lengths, lengths))[:12, 12:]
    expected += (1 - share) * (plain / local_prior.best_of(3) - local_prior.PLAIN_MEAN)

    method = fitted(faces[1][:6, :3])
    found = method.compare(faces[1][:12, 4], enrolled(method, faces[1][:6, :3]))
    np.testing.assert_allclose(found.scores, expected, atol=2e-3)


@pytest.mark.parametrize(("pictures", "least"), [(1, 0.8), (4, 0.95)])
def test_unseen_pictures_are_recognised(faces, pictures, least):
    own = faces[1][:, :pictures]
    method = fitted(own)
    found = method.compare(faces[1][:, 4], enrolled(method, own))
    assert (found.scores.argmax(axis=1) == np.arange(24)).mean() >= least
    assert found.is_face.all()


def test_people_who_join_after_the_fit_are_recognised(faces):
    method = fitted(faces[1][:12, :4])
    scores = method.compare(faces[1][12:, 4], enrolled(method, faces[1][:, :4])).scores
    assert (scores.argmax(axis=1) == np.arange(12, 24)).mean() > 0.9


@pytest.mark.parametrize(("people", "components"), [(1, None), (3, None), (24, 9), (48, None)])
def test_evidence_sums_to_the_score(faces, people, components):
    crops, features = (each[:, :4].reshape(48, 2, *each.shape[2:])[:people] for each in faces)
    method = fitted(features, components)
    templates, probe = enrolled(method, features, crops), faces[0][0, 4]
    scores = method.compare(describe(probe[None]), templates).scores[0]
    for person in (0, people - 1):
        evidence = method.evidence(probe, templates, person)
        assert evidence.regions.shape == evidence.reconstruction.shape == probe.shape
        assert evidence.regions.sum() == pytest.approx(scores[person], abs=2e-4)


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
    assert everyone.of(0).nbytes < 3600


def test_components_are_a_count_or_a_share(faces):
    own = faces[1][:5]
    assert fitted(own, 7).components == 7
    assert fitted(own, 1000).components == 2 * 24
    assert 0 < fitted(own, 0.5).components < fitted(own, 0.9).components < 2 * 24


def test_whitening_plays_the_leading_directions_down_most(faces):
    space = fitted(faces[1]).space
    np.testing.assert_allclose(space.basis @ space.basis.T, np.eye(128), atol=1e-3)
    assert 0 < gains(space)[0] < gains(space)[-1] < 1


def test_a_stored_model_scores_the_same(faces):
    method = fitted(faces[1][:4, :3])
    again = Local.from_arrays(unpack(pack(method.to_arrays())))
    found = [each.compare(faces[1][:, 4], enrolled(each, faces[1][:4, :3])) for each in (method, again)]
    np.testing.assert_allclose(found[0].scores, found[1].scores, atol=1e-6)
    np.testing.assert_allclose(found[0].residuals, found[1].residuals, atol=1e-6)


@pytest.mark.parametrize("people", [1, 3])
@pytest.mark.parametrize("grey", [0, 200, None])
def test_flat_or_identical_pictures_give_numbers(faces, people, grey):
    crop = faces[0][0, 0] if grey is None else np.full((112, 92), grey, np.uint8)
    crops = np.broadcast_to(crop, (people, 2, 112, 92))
    features = [describe(own) for own in crops]
    method = fitted(features)
    templates = enrolled(method, features, crops)
    found = method.compare(np.vstack([features[0][0], faces[1][1, 0]]), templates)
    regions = method.evidence(crop, templates, 0).regions
    for values in (found.scores, found.residuals, regions, method.least_thresholds(0.01, templates)):
        assert np.isfinite(values).all()
    assert found.is_face[0] == (grey is None)
