import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage import data

from eigenfaces.errors import StoreError
from eigenfaces.imaging import portrait
from eigenfaces.imaging.align import turned
from eigenfaces.imaging.decode import encode_png, load_picture

PHOTO = data.astronaut()


def test_the_middle_is_what_opencvs_aligner_cuts(sface):
    landmarks = turned(portrait.LANDMARKS, 8, 1.2) + np.array([145, 25])
    row = np.array([0, 0, 1, 1, *landmarks.ravel(), 1], np.float32)
    expected = cv2.FaceRecognizerSF.create(str(sface), "").alignCrop(PHOTO, row)
    ours = portrait.centre(portrait.from_picture(load_picture(PHOTO), landmarks))
    assert np.abs(ours.astype(int) - expected).mean() < 0.5


@settings(max_examples=30)
@given(st.floats(-180, 180), st.floats(0.5, 5))
def test_a_spot_at_the_nose_lands_on_the_templates_nose(degrees, scale):
    landmarks = turned(portrait.LANDMARKS, degrees, scale) + np.array([70, 40])
    rows, columns = np.indices((300, 340))
    spot = np.exp(-((columns - landmarks[2, 0]) ** 2 + (rows - landmarks[2, 1]) ** 2) / (18 * scale**2))
    cut = portrait.from_picture(load_picture(spot), landmarks)[..., 0]
    found = (np.indices(cut.shape) * cut).sum(axis=(1, 2))[::-1] / cut.sum()
    np.testing.assert_allclose(found, portrait.LANDMARKS[2], atol=0.1)


def test_a_profile_keeps_its_height():
    narrow = (portrait.LANDMARKS - [80, 0]) * [0.4, 1] + [80, 0]
    cut = portrait.from_picture(load_picture(PHOTO), narrow)
    assert np.abs(cut.astype(int) - PHOTO[:160, :160]).mean() < 2


def test_past_the_picture_lies_black():
    assert not portrait.from_picture(load_picture(PHOTO), portrait.LANDMARKS + 900).any()
    cut = portrait.from_crop(np.full((112, 112), 200, np.uint8), (portrait.LANDMARKS - 23.5) / 112)
    np.testing.assert_array_equal(cut, np.pad(np.full((112, 112, 3), 200), [(24, 24), (24, 24), (0, 0)]))


def test_a_stored_portrait_comes_back_or_is_refused():
    original = PHOTO[40:200, 140:300]
    file = portrait.encode(original)
    assert np.abs(portrait.decode(file).astype(int) - original).mean() < 2.5
    for damaged in (file[:2000], b"", encode_png(original), portrait.encode(original[:99])):
        with pytest.raises(StoreError, match="damaged"):
            portrait.decode(damaged)
