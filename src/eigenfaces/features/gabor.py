"""How the phase of Gabor responses runs on from place to place and from scale to scale.

A response's own phase flips when light comes from the other side. The product of one response with the
conjugate of a neighbour does not, and it keeps the curvature and spacing of edges that magnitudes lose.
"""

from functools import lru_cache

import numpy as np

GRID = (12, 10)  # cells down and across

_HEIGHT, _WIDTH = 80, 64
_WAVELENGTHS = np.array([3.5, 5, 7, 10])
_ANGLES = np.arange(8) * np.pi / 8
_ENVELOPE = 0.46  # its standard deviation, in wavelengths
_LAG = 2  # between neighbours, in responses; there is one at every second pixel
_POOLING = 0.5  # a cell's standard deviation, in cells


def phase_products(crop: np.ndarray) -> np.ndarray:
    """The pooled products (*GRID, 176), real and imaginary parts in turn, of a crop (h, w) of any size."""
    waves = _responses(crop)
    strength = np.abs(waves) + np.float32(1e-7)
    # Only the fourth root of a response's share of the local contrast is kept, so shadows count like light.
    share = strength / (strength.mean(axis=(0, 1)) + np.float32(1e-3))
    waves *= np.sqrt(np.sqrt(share)) / strength
    conjugates = waves.conj()
    sideways = _pool(waves[..., _LAG:] * conjugates[..., :-_LAG])
    downwards = _pool(waves[..., _LAG:, :] * conjugates[..., :-_LAG, :])
    pooled = np.concatenate([sideways, downwards, _pool(waves[1:] * conjugates[:-1])])
    pooled /= np.sqrt(np.abs(pooled) + np.float32(0.01))
    return pooled.T.copy().view(np.float32).reshape(*GRID, -1)


def _responses(crop: np.ndarray) -> np.ndarray:
    """Complex responses (wavelengths, angles, 40, 32). The filters are separable: two matrix products."""
    small = resampler(crop.shape[0], _HEIGHT) @ crop.astype(np.float32) @ resampler(crop.shape[1], _WIDTH).T
    grey = np.sqrt(np.sqrt(small + 4))  # nearly a logarithm, which turns shading into an offset
    down, across, offsets = _filters()
    waves = down @ ((grey - grey.mean()) @ across).view(np.complex64)
    return waves[:, :-1] - offsets * waves[:, -1:]


def _pool(products: np.ndarray) -> np.ndarray:
    """Complex maps (..., h, w) averaged around each cell, as (maps, cells)."""
    down, across = _poolers(*products.shape[-2:])
    rows = (down @ products.view(np.float32)).reshape(-1, len(across))
    return (rows @ across).view(np.complex64).reshape(-1, GRID[0] * GRID[1])


@lru_cache(maxsize=16)
def resampler(source: int, target: int) -> np.ndarray:
    """The matrix (target, source) that resizes one axis: linear interpolation, widened when shrinking."""
    return _averages(np.maximum(0, 1 - np.abs(_gaps(source, target)) / max(source / target, 1)))


@lru_cache
def _poolers(height: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    down, across = (
        _averages(np.exp(-((_gaps(size, cells) * cells / size / _POOLING) ** 2) / 2))
        for size, cells in zip((height, width), GRID, strict=True)
    )
    return down, np.kron(across.T, np.eye(2, dtype=np.float32))


@lru_cache
def _filters() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The vertical and horizontal factors, and each filter's response to a flat picture.

    After each wavelength's angles comes its bare envelope, with which that response is taken off.
    """
    down, across = _waves(_HEIGHT, np.sin(_ANGLES)), _waves(_WIDTH, np.cos(_ANGLES))
    offsets = (down[:, :-1, 0].sum(axis=-1) * across[:, :-1, 0].sum(axis=-1))[..., None, None]
    down *= (6 / _WAVELENGTHS)[:, None, None, None]  # pictures have contrast in proportion to wavelength
    return down, across.swapaxes(-1, -2).copy().view(np.float32), offsets


def _waves(size: int, slopes: np.ndarray) -> np.ndarray:
    """Filters (wavelengths, slopes + 1, size / 2, size) along one axis, which is mirrored at its ends."""
    taps = np.arange(-2 * size, 2 * size) - 0.5
    phases = taps / _WAVELENGTHS[:, None, None]
    envelope = _averages(np.exp(-((phases / _ENVELOPE) ** 2) / 2))
    wave = (envelope * np.exp(2j * np.pi * np.append(slopes, 0)[:, None] * phases)).astype(np.complex64)
    pixels, centres = np.arange(size), np.arange(0, size, 2)[:, None] - 2 * size
    places = (pixels, -1 - pixels, 2 * size - 1 - pixels)
    return np.sum([wave.take(at - centres, axis=-1) for at in places], axis=0)


def _gaps(source: int, target: int) -> np.ndarray:
    return (np.arange(target)[:, None] + 0.5) * source / target - 0.5 - np.arange(source)


def _averages(weights: np.ndarray) -> np.ndarray:
    # Tails too small to matter would become denormal numbers, which are slow to multiply.
    weights = np.where(weights > 1e-6, weights, 0)
    return (weights / weights.sum(axis=-1, keepdims=True)).astype(np.float32)
