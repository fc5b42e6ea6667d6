import numpy as np

from eigenfaces.calibration.strangers import normal_quantile
from eigenfaces.calibration.validation import true_strangers


def test_a_second_name_and_a_wrong_label_are_no_strangers():
    scores, people = np.random.default_rng(0).normal(size=100), np.arange(100) // 5
    scores[:5], scores[50] = (2, 4, 5, 3.5, 6), 7
    assert np.flatnonzero(~true_strangers(scores, people, people, 3)).tolist() == [0, 1, 2, 3, 4, 50]
    assert true_strangers(scores, people, people, 8).all()
    assert true_strangers(scores, people, np.arange(100), 3)[0]


def test_the_quantile_shares_the_rate_among_everybody():
    scores = np.random.default_rng(0).normal(size=(40_000, 25))
    assert 0.009 < np.mean(scores.max(axis=1) > normal_quantile(0.01, 25)) < 0.011
