import numpy as np
import pytest

from eigenfaces.calibration.decision import Judgement, decide


def judgement(scores, is_face=True, flaw=None):
    scores = np.array(scores, float)
    count = len(scores)
    return Judgement(
        scores, np.full_like(scores, 0.4), np.zeros(count), np.full(count, is_face), [flaw] * count
    )


@pytest.mark.parametrize(
    ("faces", "options", "expected"),
    [
        (judgement([[0.1, 0.4]]), {}, ("known", "known", 1, 1)),
        (judgement([[0.1, 0.39]]), {}, ("unknown", "below", 1, 1)),
        (judgement([[0.5, 0.9]]), {"claim": 0}, ("unknown", "rival", 0, 1)),
        (judgement([[0.1, 0.9]], flaw="too dark"), {}, ("unknown", "poor", 1, 1)),
        (judgement([[0.1, 0.9]], is_face=False), {}, ("not_a_face", "not a face", 1, 1)),
        (judgement([[0.1, 0.9]], is_face=False), {"detected": [True]}, ("unknown", "poor", 1, 1)),
        (judgement([[np.nan, np.nan]]), {}, ("unknown", "below", 0, 0)),
    ],
)
def test_each_cause(faces, options, expected):
    assert decide(faces, **options) == [expected]


def test_in_one_photo_a_name_goes_to_its_best_face_and_to_its_mirror_image():
    faces = judgement([[0.45, 0], [0.8, 0], [0.7, 0], [0, 0.41]])
    decisions = decide(faces, second_face_thresholds=np.full((4, 2), 0.6))
    assert [decision.cause for decision in decisions] == ["taken", "known", "known", "known"]
    assert all(decision.is_known for decision in decide(faces))
