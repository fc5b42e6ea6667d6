import numpy as np
import pytest
from sklearn.datasets import load_digits

from eigenfaces.models.subspaces import CROWD
from tests.models.enrolled import enrolled, flat, generated, split


def lstsq_residuals(images, probes):
    mean = images.mean(axis=0)
    columns, targets = ((stack - mean).reshape(len(stack), -1).T for stack in (images, probes))
    return np.linalg.norm(targets - columns @ np.linalg.lstsq(columns, targets, rcond=1e-10)[0], axis=0)


def svd_residuals(images, probes, components):
    mean = images.mean(axis=0)
    basis = np.linalg.svd((images - mean).reshape(len(images), -1), full_matrices=False)[2][:components]
    gaps = (probes - mean).reshape(len(probes), -1)
    return np.linalg.norm(gaps - gaps @ basis.T @ basis, axis=1)


@pytest.fixture(scope="module")
def digits():
    data = load_digits()
    return (data.images * 15).astype(np.uint8), data.target


def test_residuals_are_lstsqs_for_classes_of_any_size(att_crops):
    crops, _, probes, _ = split(att_crops, 4, 5)
    crops[3] = crops[2]
    labels = np.repeat(np.arange(4), [1, 5, 2, 12])
    nearly_enrolled = crops[8:9] // 2 + crops[9:10] // 2
    probes = np.concatenate([probes, nearly_enrolled])
    exact = np.column_stack([lstsq_residuals(crops[labels == person], probes) for person in range(4)])
    np.testing.assert_allclose(-enrolled("subspaces", crops, labels).judge(probes).scores, exact, rtol=1e-4)


def test_a_count_or_a_share_cuts_each_class(digits):
    images, labels = digits
    twos = images[labels == 2]
    values = np.linalg.svdvals((twos - twos.mean(axis=0)).reshape(len(twos), -1)) ** 2
    count = int(np.searchsorted(values.cumsum(), 0.8 * values.sum())) + 1
    for components in (count, 0.8):
        gallery = enrolled("subspaces", twos, np.zeros(len(twos), int), components=components)
        assert gallery.recogniser.components == count
        np.testing.assert_allclose(
            gallery.judge(images[:50]).residuals, svd_residuals(twos, images[:50], count), rtol=1e-4
        )


def test_twos_alone_tell_twos_from_other_digits(digits):
    images, labels = digits
    twos = images[labels == 2]
    gallery = enrolled("subspaces", twos[::2], np.zeros(len(twos[::2]), int))
    assert np.mean(gallery.names(twos[1::2]) == 0) > 0.7
    assert np.mean(gallery.names(images[labels != 2]) == 0) < 0.1
    assert "not promised" in gallery.recogniser.calibration.basis


def test_counter_examples_hold_the_rate_on_things_like_them():
    people = generated(1, 200, noise=25)[0]
    others = generated(1, 2200, noise=27)[0]  # the same person, a little noisier
    labels = np.zeros(200, int)
    assert np.mean(enrolled("subspaces", people, labels).names(others[200:]) == 0) > 0.1
    gallery = enrolled("subspaces", people, labels, counter_examples=others[:200])
    assert np.mean(gallery.names(others[200:]) == 0) < 0.025
    assert "200 counter-examples" in gallery.recogniser.calibration.basis


@pytest.mark.parametrize("components", [2, 3])
def test_a_crowd_has_small_templates_and_the_exact_answers(components):
    groups = generated(CROWD, 5)
    probes = np.concatenate([groups[:60, 4], generated(60, 1, seed=1)[:, 0]])
    gallery = enrolled("subspaces", *flat(groups[:, :4]), components=components)
    exact = np.column_stack([svd_residuals(group[:4], probes, components) for group in groups])
    scores = gallery.judge(probes).scores
    assert gallery.templates.rows.shape == (CROWD * (components + 1), 64)
    assert np.mean(scores.argmax(axis=1) == exact.argmin(axis=1)) >= 0.99
    np.testing.assert_allclose(-scores.max(axis=1), exact[np.arange(120), scores.argmax(axis=1)], rtol=1e-4)
    assert np.dot(*gallery.evidence(probes[0], 0).products[0]) == pytest.approx(-(exact[0, 0] ** 2), rel=1e-3)


def test_a_crowd_of_unrelated_patterns_with_one_or_more_pictures_each():
    rng = np.random.default_rng(0)
    patterns = rng.integers(20, 220, (CROWD, 32, 32))
    labels = np.repeat(np.arange(CROWD), rng.integers(1, 4, CROWD))
    crops, probes = (
        (x + rng.integers(-20, 20, x.shape)).astype(np.uint8) for x in (patterns[labels], patterns)
    )
    assert enrolled("subspaces", crops, labels).names(probes).tolist() == list(range(CROWD))
