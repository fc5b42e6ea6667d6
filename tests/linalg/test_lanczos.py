import numpy as np
import pytest

from eigenfaces.linalg.choice import Choice
from eigenfaces.linalg.lanczos import Search, lanczos
from eigenfaces.linalg.symmetric import leading_eigenpairs
from eigenfaces.linalg.tiles import sum_products, symmetric_from


def leading(spectrum, k, block, capacity):
    return lanczos(
        lambda rows: rows * spectrum, len(spectrum), lambda _: k, Search(block, capacity, 1e-8, 1e-15)
    )


@pytest.mark.parametrize("capacity", [36, 60, 300])
def test_restarts_change_nothing(capacity):
    spectrum = 1 / np.arange(1, 1001)
    values, vectors = leading(spectrum, 20, 4, capacity)
    np.testing.assert_allclose(values, spectrum[:20], rtol=1e-12)
    np.testing.assert_allclose(np.abs(vectors), np.eye(20, 1000), atol=1e-6)


def test_an_eigenvalue_with_more_copies_than_the_block_has_vectors():
    spectrum = np.concatenate([np.full(11, 1.2), 0.9 ** np.arange(400)])
    np.testing.assert_allclose(leading(spectrum, 30, 4, 200)[0], spectrum[:30], rtol=1e-10)


def test_more_than_there_is_room_for():
    assert leading(1 / np.arange(1, 501), 50, 4, 40) is None


@pytest.mark.parametrize("levels", [(1.0,), (3.0, 1.0), (1.0, 0.0), (5.0, 2.0, 1.0, 0.0)])
@pytest.mark.parametrize("copies", [7, 25, 100])
def test_spectra_of_a_few_repeated_values(levels, copies):
    spectrum = np.full(400, levels[-1])
    spectrum[: copies * len(levels)] = np.repeat(levels, copies)
    values, vectors = leading_eigenpairs(
        np.diag(spectrum), Choice(40, spectrum.sum(), (500, 400)), spectrum.dtype
    )
    k = min(40, np.count_nonzero(spectrum))
    np.testing.assert_allclose(values[:k], spectrum[:k], atol=1e-10)
    np.testing.assert_allclose(vectors[:k] @ vectors[:k].T, np.eye(k), atol=1e-10)


def test_products_of_the_most_extreme_pixels_are_exact():
    pixels = np.random.default_rng(0).choice([-128, -127, 127], (1300, 2048), p=(0.5, 0.49, 0.01))
    panels = sum_products(np.split(pixels.astype(np.float32), 2, axis=1), 1300, np.dtype(np.float32))
    np.testing.assert_array_equal(symmetric_from(panels), pixels.astype(float) @ pixels.T.astype(float))
