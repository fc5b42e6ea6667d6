import numpy as np
import pytest

from eigenfaces.imaging.cascade import Cascade
from eigenfaces.imaging.decode import load_frame
from eigenfaces.imaging.detection import Detection


@pytest.mark.parametrize(
    ("box", "confidence", "kept"),
    [
        ((216, 180, 185, 185), 0.8, False),  # a print on a shirt
        ((216, 180, 185, 185), 0.9, True),  # somebody nearer the camera
        ((270, 200, 80, 80), 0.8, True),  # the next row of a group
        ((440, 180, 185, 185), 0.8, True),  # a neighbour
    ],
)
def test_a_large_doubtful_face_on_somebodys_chest_is_dropped(monkeypatch, box, confidence, kept):
    wearer, other = (
        Detection(np.array(place, float), np.zeros((5, 2)), sureness)
        for place, sureness in (((267, 80, 82, 82), 0.95), (box, confidence))
    )
    monkeypatch.setattr(Cascade, "_scan", lambda *arguments: [wearer, other])
    assert len(Cascade(b"").find(load_frame(np.zeros((480, 640), np.uint8), "frame"))) == 1 + kept
