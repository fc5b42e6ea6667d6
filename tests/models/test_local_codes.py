import numpy as np
import pytest

from eigenfaces.models.local_codes import MOST_UNPACKED, Codes, encode


def coded(vectors, bits):
    return Codes(*encode(vectors, bits), vectors.shape[1])


@pytest.mark.parametrize("length", [620, 1000, 11520])
@pytest.mark.parametrize(("bits", "cosine"), [(2, 0.92), (4, 0.99)])
def test_codes_keep_direction_and_scale(length, bits, cosine):
    vectors = np.random.default_rng(0).standard_normal((20, length), np.float32)
    vectors *= np.geomspace(1e-4, 10, 20, dtype=np.float32)[:, None]
    codes = coded(vectors, bits)
    products, lengths = np.vecdot(codes.vectors, vectors), np.linalg.norm(vectors, axis=1)
    assert np.isfinite(codes.planes).all()
    np.testing.assert_allclose(products, lengths**2, rtol=1e-4)
    assert (products / lengths / np.linalg.norm(codes.vectors, axis=1)).min() > cosine


def test_nothing_is_coded_as_nothing():
    assert not coded(np.zeros((2, 100), np.float32), 2).vectors.any()


@pytest.mark.parametrize("bits", [2, 4])
def test_a_shortlist_finds_the_best_exactly_and_estimates_the_rest(bits):
    random = np.random.default_rng(0)
    vectors = random.standard_normal((MOST_UNPACKED + 300, 4000), np.float32)
    probes = 0.15 * vectors[-5:] + random.standard_normal((5, 4000), np.float32)
    offsets, factors = random.normal(0, 20, (5, len(vectors))), random.uniform(0.8, 1.2, (5, len(vectors)))
    codes = coded(vectors, bits)
    found, exact = (
        codes.add_products(offsets, factors, probes),
        offsets + factors * (probes @ codes.vectors.T),
    )
    np.testing.assert_array_equal(found.argmax(axis=1), np.arange(len(vectors))[-5:])
    np.testing.assert_allclose(found.max(axis=1), exact.max(axis=1), rtol=1e-4)
    assert np.corrcoef(found.ravel(), exact.ravel())[0, 1] > 0.6
