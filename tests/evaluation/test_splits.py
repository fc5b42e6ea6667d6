import numpy as np
import pytest

from eigenfaces.errors import InputError, LimitError
from eigenfaces.evaluation import splits


@pytest.mark.parametrize("seed", range(10))
def test_folds_are_balanced_and_test_each_picture_once(seed):
    random = np.random.default_rng(seed)
    labels, count = random.choice(list("abcdefg"), 50), int(random.integers(2, 9))
    plan = splits.k_fold(labels.tolist(), count, seed).with_strangers(np.arange(57) >= 50)
    assert sorted(index for fold in range(count) for index in plan.probes(fold)) == list(range(57))
    for fold in range(count):
        assert plan.enrolled(fold) == sorted(set(range(50)) - set(plan.probes(fold)))
    for own in [*(labels == name for name in set(labels)), np.ones(50, bool)]:
        assert np.ptp(np.bincount(plan.probe_fold[:50][own], minlength=count)) <= 1


def test_the_seed_decides_the_shuffle():
    labels = list("abcdefgh") * 6
    first, again, other = (splits.k_fold(labels, 3, seed).probes(0) for seed in (1, 1, 2))
    assert first == again != other
    assert (
        splits.draw_people(labels, 3, 1)
        == splits.draw_people(labels[::-1], 3, 1)
        != splits.draw_people(labels, 3, 2)
    )


def test_first_n_follows_the_order_of_the_source():
    plan = splits.first_n(list("babbaac"), 2)
    assert (plan.folds, plan.enrolled(0), plan.probes(0)) == (1, [0, 1, 2, 4, 6], [3, 5])


def test_leave_one_out():
    plan = splits.leave_one_out(list("aab"))
    assert [(plan.enrolled(fold), plan.probes(fold)) for fold in range(plan.folds)] == [
        ([1, 2], [0]),
        ([0, 2], [1]),
        ([0, 1], [2]),
    ]
    with pytest.raises(LimitError, match="--folds"):
        splits.leave_one_out(["a"] * (splits.MAX_LEAVE_ONE_OUT + 1))


def test_impossible_splits_name_the_cause():
    with pytest.raises(InputError, match="nobody has more than 2"):
        splits.first_n(list("aabb"), 2)
    with pytest.raises(InputError, match="5 folds need as many pictures"):
        splits.k_fold(list("aabb"), 5, 0)
    with pytest.raises(InputError, match="nobody to enrol"):
        splits.draw_people(list("aabb"), 2, 0)
