import numpy as np
import pytest

from eigenfaces.sampling import by_label, spaced, thinned


@pytest.mark.parametrize(("most", "kept"), [(1, [0]), (3, [0, 4, 8]), (9, [0, 2, 4, 6, 8]), (10, range(10))])
def test_thinning_keeps_an_even_stride(most, kept):
    assert list(thinned(range(10), most)) == list(kept)


def test_spacing_gives_as_many_as_allowed():
    assert (spaced(10, 4), spaced(3, 9), spaced(0, 9)) == ([0, 2, 5, 7], [0, 1, 2], [])


def test_runs_follow_the_labels():
    assert [run.tolist() for run in by_label(np.arange(4), np.array([0, 0, 1, 5]))] == [[0, 1], [2], [3]]
