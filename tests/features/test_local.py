import numpy as np
import pytest
from PIL import Image

from eigenfaces.features.local import LENGTH, describe, product_map, textures


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (28, 28), (112, 92), (192, 168)])
def test_any_size_gives_rows_of_unit_length_or_none(shape):
    crops = np.random.default_rng(0).integers(0, 256, (3, *shape), np.uint8)
    features = describe(crops)
    assert (features.shape, features.dtype) == ((3, LENGTH), np.float32)
    np.testing.assert_allclose(np.linalg.norm(features, axis=1), shape != (1, 1), atol=1e-5)


def test_a_flat_crop_of_any_grey_has_no_features():
    greys = np.arange(0, 256, 15, dtype=np.uint8)
    assert not describe(np.broadcast_to(greys[:, None, None], (len(greys), 112, 92))).any()


def test_a_mirror_negates_the_second_half(att_crops):
    crops = att_crops["s1"]
    signs = np.repeat([1, -1], LENGTH // 2)
    np.testing.assert_allclose(describe(crops[:, :, ::-1]), describe(crops) * signs, atol=1e-5)


def test_light_and_size_change_less_than_another_picture_does(att_crops):
    crop, other = att_crops["s1"][:2]
    changed = [
        crop // 4,
        255 * (crop / 255) ** 0.5,
        crop * np.linspace(0.15, 1, crop.shape[1]),
        Image.fromarray(crop).resize((184, 224), Image.Resampling.BICUBIC),
    ]
    own, next_one = describe(np.array([crop, other]))
    cosines = [describe(np.array(picture).astype(np.uint8)[None])[0] @ own for picture in changed]
    assert min(cosines) > 0.97 > own @ next_one


def test_blur_changes_texture_more_than_another_person_does(att_crops):
    crop = att_crops["s1"][0]
    blurred = np.array(Image.fromarray(crop).resize((23, 28)).resize((92, 112)))
    own, soft, other = textures(describe(np.array([crop, blurred, att_crops["s2"][0]])))
    assert np.linalg.norm(own - soft) > np.linalg.norm(own - other)


@pytest.mark.parametrize("shape", [(112, 92), (8, 8), (3, 2)])
def test_a_product_map_sums_to_the_product(shape):
    first, second = np.random.default_rng(0).random((2, LENGTH))
    parts = product_map(first, second, shape)
    assert parts.shape == shape
    assert parts.sum() == pytest.approx(first @ second, rel=1e-5)


@pytest.mark.parametrize(("top", "left"), [(10, 8), (76, 60)])
def test_a_product_map_shows_where_two_crops_differ(att_crops, top, left):
    crops = att_crops["s1"][[0, 0]]
    crops[1, top : top + 24, left : left + 24] = np.random.default_rng(0).integers(0, 256, (24, 24))
    gap = np.subtract(*describe(crops))
    row, column = np.unravel_index(product_map(gap, gap, (112, 92)).argmax(), (112, 92))
    assert top - 6 < row < top + 30
    assert left - 6 < column < left + 30
