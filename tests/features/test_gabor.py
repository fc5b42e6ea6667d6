import numpy as np
import pytest
from PIL import Image
from scipy.signal import correlate2d

from eigenfaces.features import gabor


@pytest.mark.parametrize(("scale", "turn"), [(0, 0), (1, 3), (2, 4), (3, 7)])
def test_responses_equal_a_direct_two_dimensional_filter(scale, turn):
    crop = np.random.default_rng(0).integers(0, 256, (80, 64), np.uint8)
    length, angle = gabor._WAVELENGTHS[scale], gabor._ANGLES[turn]
    y, x = np.indices((50, 50)) - 24.5
    envelope = np.exp(-(x**2 + y**2) / (2 * (gabor._ENVELOPE * length) ** 2))
    envelope /= envelope.sum()
    wave = np.exp(2j * np.pi * (x * np.cos(angle) + y * np.sin(angle)) / length)
    kernel = envelope * (wave - (envelope * wave).sum()) * 6 / length
    expected = correlate2d(np.pad((crop + 4.0) ** 0.25, 24, "symmetric"), kernel.conj(), "valid")[::2, ::2]
    np.testing.assert_allclose(gabor._responses(crop)[scale, turn], expected, atol=1e-4)


def test_products_survive_a_reversal_of_contrast(att_crops):
    roots = (att_crops["s1"][0][16:96, 14:78] + 4.0) ** 0.25
    plain, reversed_ = (gabor.phase_products(each**4 - 4) for each in (roots, 6 - roots))
    np.testing.assert_allclose(plain, reversed_, atol=0.01)


@pytest.mark.parametrize("size", [(64, 80), (200, 150)])
def test_resampling_equals_pillows(size):
    picture = np.random.default_rng(0).random((112, 92), np.float32)
    resized = gabor.resampler(112, size[1]) @ picture @ gabor.resampler(92, size[0]).T
    np.testing.assert_allclose(resized, Image.fromarray(picture).resize(size, Image.BILINEAR), atol=1e-5)
