import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from eigenfaces.errors import InputError
from eigenfaces.imaging.decode import resize
from eigenfaces.models.face_map import FaceMap, channels
from eigenfaces.models.face_search import search
from tests.models.enrolled import split


@pytest.fixture(scope="module")
def face_map(att_crops):
    return FaceMap.fit(*split(att_crops, 14, 4)[:2])


@pytest.fixture(scope="module")
def clutter():
    return resize(pytest.importorskip("skimage.data").coffee()[..., 1].copy(), (300, 200))


def test_the_fft_gives_what_brute_force_gives(face_map, clutter):
    picture = clutter[:150, :170].copy()  # four tiles
    picture[:60, :60] = 0
    windows = sliding_window_view(channels(picture), face_map.window, axis=(1, 2))[:, ::7, ::5]
    rows = np.moveaxis(windows, 0, 2).reshape(*windows.shape[1:3], -1).astype(float)
    rows -= rows.mean(axis=2, keepdims=True)
    rows /= np.sqrt((rows**2 + 1e-3).sum(axis=2, keepdims=True))
    space = face_map.space
    system = np.vstack([space.basis.T, np.diag(np.sqrt(0.02 * space.total_variance / space.eigenvalues))])
    targets = np.pad((rows - space.mean).reshape(-1, rows.shape[2]), ((0, 0), (0, len(space.basis))))
    expected = np.sqrt(np.linalg.lstsq(system, targets.T)[1]).reshape(rows.shape[:2])
    np.testing.assert_allclose(face_map.distances(picture)[::7, ::5], expected, atol=1e-3)


@pytest.mark.parametrize(("x", "y", "height"), [(20, 30, 45), (150, 60, 112), (0, 0, 70), (185, 60, 140)])
def test_an_unseen_face_is_found_at_any_place_size_and_lighting(att_crops, face_map, clutter, x, y, height):
    width, scene = round(height * 92 / 112), clutter.copy()
    stranger = [crops for crops in att_crops.values() if len(crops) <= 4][height % 5][0]
    scene[y : y + height, x : x + width] = resize(stranger, (width, height)) // 2 + 40
    found = search(face_map, scene)
    np.testing.assert_allclose(
        found.boxes[0] * (300, 200, 300, 200), (x, y, width, height), atol=0.17 * height
    )
    row, column = np.unravel_index(found.nearest.argmin(), scene.shape)
    np.testing.assert_allclose((column, row), (x + width / 2, y + height / 2), atol=0.15 * height)


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (28, 23), (200, 200)])
def test_blank_and_tiny_pictures_hold_nothing(face_map, shape):
    assert search(face_map, np.full(shape, 200, np.uint8)).boxes.shape == (0, 4)


def test_top_lists_places_beyond_the_limit_in_order(face_map):
    noise = np.random.default_rng(0).integers(0, 256, (100, 100), np.uint8)
    distances = search(face_map, noise, top=3).distances
    assert face_map.limit < distances[0] <= distances[1] <= distances[2]


def test_one_picture_finds_itself(att_crops, clutter):
    crop, scene = next(iter(att_crops.values()))[:1], clutter.copy()
    scene[40:152, 100:192] = crop[0]
    boxes = search(FaceMap.fit(crop, np.zeros(1, int)), scene).boxes
    np.testing.assert_allclose(boxes * (300, 200, 300, 200), [(100, 40, 92, 112)], atol=8)


def test_the_twos_on_a_page():
    data = pytest.importorskip("sklearn.datasets").load_digits()
    order = np.random.default_rng(0).permutation(len(data.target))
    digits = np.stack([resize(image, (20, 20)) for image in (data.images[order] * 15).astype(np.uint8)])
    labels = data.target[order]
    digits = np.pad(digits, ((0, 0), (4, 4), (4, 4)))
    twos = digits[100:][labels[100:] == 2]
    page = digits[:100].reshape(10, 10, 28, 28).swapaxes(1, 2).reshape(280, 280)
    boxes = search(FaceMap.fit(twos, np.zeros(len(twos), int)), page).boxes
    shown = labels[((boxes[:, :2] + boxes[:, 2:] / 2) * 10).astype(int) @ (1, 10)]
    assert (shown == 2).sum() >= 0.7 * (labels[:100] == 2).sum()
    assert (shown != 2).sum() <= 4


def test_crops_too_small_to_search_for_are_refused():
    with pytest.raises(InputError, match="3x2"):
        FaceMap.fit(np.zeros((2, 2, 3), np.uint8), np.zeros(2, int))
