import numpy as np
import pytest

from eigenfaces.models.local_codes import MOST_DECODED, Codes, encode
from eigenfaces.models.scorer import unit

ALL = slice(None)


def coded(vectors, bits):
    return Codes(encode(vectors, bits), vectors.shape[1], bits)


@pytest.mark.parametrize("length", [640, 11520])
@pytest.mark.parametrize(("bits", "cosine"), [(2, 0.92), (4, 0.99)])
def test_codes_keep_direction_and_scale(length, bits, cosine):
    vectors = unit(np.random.default_rng(0).standard_normal((20, length), np.float32))
    decoded = coded(vectors, bits).decode(ALL)
    np.testing.assert_allclose(np.vecdot(decoded, vectors), 1, rtol=1e-4)
    assert np.vecdot(unit(decoded), vectors).min() > cosine


def test_nothing_is_coded_as_nothing():
    assert not coded(np.zeros((2, 128), np.float32), 2).decode(ALL).any()


@pytest.mark.parametrize("bits", [2, 4])
def test_a_shortlist_finds_the_best_exactly_and_estimates_the_rest(bits):
    random = np.random.default_rng(0)
    vectors = unit(random.standard_normal((MOST_DECODED + 300, 4096), np.float32))
    probes = unit(0.15 * vectors[-5:] + unit(random.standard_normal((5, 4096), np.float32)))
    codes = coded(vectors, bits)
    found, exact = codes.products(probes), probes @ codes.decode(ALL).T
    np.testing.assert_array_equal(found.argmax(axis=1), np.arange(len(vectors))[-5:])
    np.testing.assert_allclose(found.max(axis=1), exact.max(axis=1), rtol=1e-4)
    assert np.corrcoef(found.ravel(), exact.ravel())[0, 1] > 0.5
