import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import binomtest
from sklearn import metrics as sk

from eigenfaces.evaluation import metrics


def scores_of(seed):
    """Genuine and impostor scores; every other seed has many ties."""
    random = np.random.default_rng(seed)
    sides = random.normal(1.5, 1, random.integers(1, 60)), random.normal(0, 1, random.integers(1, 300))
    genuine, impostor = (side.round(1) if seed % 2 else side for side in sides)
    return (
        genuine,
        impostor,
        np.repeat([True, False], [len(genuine), len(impostor)]),
        np.r_[genuine, impostor],
    )


@pytest.mark.parametrize("seed", range(20))
def test_roc_area_and_equal_error_rate_are_scikit_learns(seed):
    genuine, impostor, same, scores = scores_of(seed)
    false, true, thresholds = sk.roc_curve(same, scores, drop_intermediate=False)
    roc = metrics.roc_curve(genuine, impostor)
    shared = np.isin(thresholds, roc.thresholds)
    np.testing.assert_allclose(np.array(roc), [false[shared], true[shared], thresholds[shared]], atol=1e-12)
    assert roc.area == pytest.approx(sk.roc_auc_score(same, scores))

    def along(values, place):
        return np.interp(place, np.arange(len(values)), values)

    crossing = brentq(lambda place: along(false + true - 1, place), 0, len(false) - 1)
    assert roc.equal_error()[0] == pytest.approx(along(false, crossing), abs=1e-9)


def test_a_probe_without_a_face_is_never_accepted():
    roc = metrics.roc_curve(np.array([5, 5, 5, -np.inf]), np.array([0.0, 1, 2, 3]))
    assert roc.equal_error()[0] == 0.25
    assert roc.area == 0.75


def test_ranks_give_scikit_learns_top_k_accuracy():
    random = np.random.default_rng(0)
    scores, people = random.normal(size=(200, 9)), random.integers(9, size=200)
    for k in (1, 3, 8):
        assert np.mean(metrics.ranks_of(scores, people) <= k) == sk.top_k_accuracy_score(people, scores, k=k)


def test_a_tie_is_first_for_one_person_only():
    assert metrics.ranks_of(np.zeros((3, 3)), np.arange(3)).tolist() == [1, 2, 3]


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("rate", [0.01, 0.07, 0.5])
def test_share_at_a_rate_is_the_best_point_of_the_curve_within_it(seed, rate):
    genuine, impostor, same, scores = scores_of(seed)
    false, true, _ = sk.roc_curve(same, scores, drop_intermediate=False)
    found = metrics.share_at_rate(genuine, range(len(genuine)), impostor, range(len(impostor)), rate)
    assert found.value == pytest.approx(true[false <= rate].max())
    assert 0 <= found.low <= found.value <= found.high <= 1


@pytest.mark.parametrize("seed", range(10))
def test_no_threshold_decides_more_pairs_rightly(seed):
    *_, same, scores = scores_of(seed)
    best = max(np.mean((scores >= threshold) == same) for threshold in [*scores, np.inf])
    assert sk.accuracy_score(same, scores >= metrics.best_threshold(scores, same)) == best


@pytest.mark.parametrize("hits", [0, 1, 150, 200])
def test_independent_trials_get_wilsons_interval(hits):
    found = metrics.share(np.arange(200) < hits, np.arange(200))
    expected = binomtest(hits, 200).proportion_ci(method="wilson")
    assert (found.value, found.count) == (hits / 200, 200)
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=3e-4)


def test_intervals_hold_the_truth_when_people_differ():
    random, people = np.random.default_rng(0), np.repeat(np.arange(40), 20)
    draws = [random.random(800) < random.beta(2, 0.5, 40)[people] for _ in range(300)]

    def coverage(groups):
        return np.mean(
            [found.low <= 0.8 <= found.high for found in (metrics.share(d, groups) for d in draws)]
        )

    assert 0.92 <= coverage(people) <= 0.98
    assert coverage(np.arange(800)) < 0.7


def test_few_strangers_widen_the_interval_at_a_rate():
    random = np.random.default_rng(0)
    genuine = random.normal(2.5, 1, 2000)
    few, many = (
        metrics.share_at_rate(genuine, range(2000), random.normal(size=count), range(count), 0.05)
        for count in (60, 6000)
    )
    assert few.high - few.low > 2 * (many.high - many.low)
