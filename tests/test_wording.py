import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from eigenfaces.wording import counted, readable, told_apart


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.23456, "0.235"),
        (-2852.4, "−2852"),
        (-9.5, "−9.50"),
        (1.5e7, "15000000"),
        (0.0, "0"),
        (-1e-9, "0.0000"),
    ],
)
def test_scores_have_three_digits_and_no_exponent(value, text):
    assert readable(value) == text


@example(1.0, 1e-6)
@given(st.floats(0.01, 1e4), st.floats(1e-6, 1))
def test_a_score_below_its_threshold_reads_as_below_it(threshold, share):
    low, high = told_apart(threshold * (1 - share), threshold)
    assert float(low) < float(high)


def test_counts():
    assert [counted(1, "face"), counted(1200, "person", "people")] == ["1 face", "1,200 people"]
