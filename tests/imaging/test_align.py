import cv2
import numpy as np
import pytest

from eigenfaces.imaging.align import apply, cut, similarity, tilt, turned
from eigenfaces.imaging.decode import load_picture
from eigenfaces.imaging.detection import view
from eigenfaces.imaging.mean_face import IN_WINDOW


@pytest.mark.parametrize("seed", range(5))
def test_similarity_is_the_least_squares_answer(seed):
    source, target = np.random.default_rng(seed).normal(size=(2, 5, 2))
    design = [row for x, y in source for row in ([x, -y, 1, 0], [y, x, 0, 1])]
    a, b, x, y = np.linalg.lstsq(design, target.ravel())[0]
    np.testing.assert_allclose(similarity(source, target), [[a, -b, x], [b, a, y]])


@pytest.mark.parametrize("degrees", [-120, -20, 0, 45])
def test_tilt_undoes_turned(degrees):
    assert tilt(turned(IN_WINDOW, degrees, 3)) == pytest.approx(degrees)


@pytest.mark.parametrize("scale", [0.5, 1, 2.6, 7])
@pytest.mark.parametrize("centre", [(200, 190), (10, 390)])
def test_cut_agrees_with_opencv_on_a_smooth_picture(scale, centre):
    y, x = np.indices((400, 400))
    grey = (128 + 60 * np.sin(x / (9 * scale)) + 60 * np.cos(y / (11 * scale))).astype(np.uint8)
    placement = similarity(IN_WINDOW, turned(IN_WINDOW, 25, scale) - IN_WINDOW.mean(axis=0) + centre)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    expected = cv2.warpAffine(grey, placement, (40, 44), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    assert np.abs(cut(load_picture(grey), placement, (40, 44)).astype(int) - expected).mean() < 1.2


def test_cut_does_not_alias():
    stripes = load_picture(np.tile(np.array([0, 255], np.uint8), (300, 150)))
    assert np.abs(cut(stripes, np.array([[4.0, 0, 50], [0, 4, 50]]), (40, 40)) - 127.5).max() < 8


@pytest.mark.parametrize(("scale", "degrees", "margin"), [(1, 0, 0), (0.3, 0, 16), (0.5, 75, 0), (2, -30, 4)])
def test_a_view_leads_back_to_the_picture(scale, degrees, margin):
    grey = np.zeros((200, 300), np.uint8)
    grey[50:71, 220:241] = 255
    seen, back = view(load_picture(grey), scale, degrees, margin)
    spot = np.argwhere(seen > 140).mean(axis=0)[::-1]
    np.testing.assert_allclose(apply(back, spot), [230, 60], atol=1.5)
