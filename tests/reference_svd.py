"""Generated samples, and the float64 SVD that every way of fitting is held to."""

import numpy as np


def samples(count, width, dtype=np.uint8, *, decay=0.8, seed=0):
    """Rows (count, width) in the range of 8-bit pixels, whose singular values fall as a power."""
    random = np.random.default_rng(seed)
    rank = min(count, width, 400)
    weights = random.standard_normal((count, rank)) * np.arange(1, rank + 1) ** -decay
    rows = weights @ random.standard_normal((rank, width))
    rows = np.clip(rows * (40 / rows.std()) + random.uniform(90, 160, width), 0, 255)
    return {np.uint16: rows * 257, np.int8: rows - 128}.get(dtype, rows).astype(dtype)


def svd(rows):
    """The mean, eigenvalues and eigenvectors, each with its largest entry positive."""
    rows = np.asarray(rows, np.float64).reshape(len(rows), -1)
    mean = rows.mean(axis=0)
    centred = rows - mean
    _, singular, vectors = np.linalg.svd(centred - centred.mean(axis=0), full_matrices=False)
    signs = np.sign(vectors[np.arange(len(vectors)), np.abs(vectors).argmax(axis=1)])
    return mean, singular**2 / max(1, len(rows) - 1), vectors * signs[:, None]


def assert_matches_svd(space, rows, k, *, values_within=3e-5, vectors_within=2e-3):
    mean, values, vectors = svd(rows)
    assert (len(space.basis), space.count) == (k, len(rows))
    np.testing.assert_allclose(space.mean, mean, rtol=1e-6, atol=1e-6 * np.abs(mean).max())
    np.testing.assert_allclose(space.eigenvalues, values[:k], rtol=values_within)
    np.testing.assert_allclose(space.total_variance, values.sum(), rtol=1e-5)
    basis = space.basis.astype(np.float64)
    np.testing.assert_allclose(basis @ basis.T, np.eye(k), atol=2e-5)
    # An eigenvector is only as well defined as its eigenvalue stands apart.
    gaps = -np.diff(values, prepend=np.inf, append=0)
    apart = np.minimum(gaps[:k], gaps[1 : k + 1]) > 0.02 * values[:k]
    assert np.linalg.norm(basis - vectors[:k], axis=1)[apart].max(initial=0) < vectors_within
