import numpy as np
import pytest

from eigenfaces.calibration.folds import fitted_sample, plan_folds


@pytest.mark.parametrize("seed", range(20))
def test_folds_hold_out_whole_people_and_leave_the_others_a_picture(seed):
    rng = np.random.default_rng(seed)
    people = int(rng.choice([1, 2, 7, 60, 900]))
    labels = np.repeat(np.arange(people), rng.integers(1, rng.choice([2, 6, 90]), people))
    sample = fitted_sample(labels, 300)
    assert len(set(sample)) == min(300, len(labels))
    folds = plan_folds(labels, sample, 5)
    assert sum((fold.absent for fold in folds), np.zeros(people)).max() <= 1
    for fold in folds:
        assert fold.absent[labels[fold.strangers]].all()
        assert not fold.absent[labels[fold.genuine]].any()
        assert len(set(np.delete(labels, fold.genuine))) == people
        assert len(np.setdiff1d(sample[~fold.absent[labels[sample]]], fold.genuine))


def test_a_sample_is_even_over_few_people_and_keeps_groups_of_many():
    few = np.repeat(np.arange(3), [1000, 10, 1000])
    assert np.bincount(few[fitted_sample(few, 110)]).tolist() == [50, 10, 50]
    many = np.repeat(np.arange(1000), 5)
    assert set(np.bincount(many[fitted_sample(many, 100)])) == {0, 5}
