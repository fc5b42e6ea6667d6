import numpy as np
import pytest
from scipy import stats

from eigenfaces.calibration.tails import predicted_distances, predicted_scores

SHARES = np.array([0.001, 0.01, 0.1])


@pytest.mark.parametrize("law", [stats.norm(), stats.gumbel_r()], ids=["normal", "skewed"])
@pytest.mark.parametrize("people", [30, 100, 1000])
def test_about_the_asked_share_passes_on_average(law, people):
    samples = law.rvs((200, people), random_state=0)
    bounds = [predicted_scores(sample, np.arange(people), SHARES) for sample in samples]
    ratio = law.sf(bounds).mean(axis=0) / SHARES
    assert (ratio < 2).all()
    assert ratio[1] > 0.3


def test_pictures_of_few_people_count_for_less():
    scores = np.random.default_rng(0).normal(size=8)
    many, few = (predicted_scores(scores, np.arange(8) // each, SHARES) for each in (1, 4))
    assert (few > many).all()


@pytest.mark.parametrize("people", [1, 2, 9, 10, 11, 500])
def test_bounds_on_distances_grow_with_the_share_and_stay_above_zero(people):
    distances = np.random.default_rng(people).chisquare(5, people)
    bounds = predicted_distances(distances, np.arange(people), np.geomspace(1e-9, 0.99, 60))
    assert (np.diff(bounds) >= 0).all()
    assert bounds[0] > 0
