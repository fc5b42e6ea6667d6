"""Local features of a crop: how much edge there is of each size and direction, cell by cell."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

_HEIGHT, _WIDTH, _TAPS = 80, 64, 15
GRID = (20, 16)


@cache
def _resampler(source: int, target: int) -> np.ndarray:
    step = source / target
    gaps = (np.arange(target)[:, None] + 0.5) * step - 0.5 - np.arange(source)
    weights = np.maximum(0, 1 - np.abs(gaps) / max(step, 1))
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


@cache
def _filters() -> np.ndarray:
    y, x = (np.indices((_TAPS, _TAPS)) - _TAPS // 2).reshape(2, -1, 1, 1)
    length, angle = np.array([3.5, 5, 7, 10])[:, None], np.arange(8) * np.pi / 8
    envelope = np.exp(-(x**2 + y**2) / (2 * (0.45 * length) ** 2))
    envelope /= envelope.sum(axis=0)
    wave = np.exp(2j * np.pi * (x * np.cos(angle) + y * np.sin(angle)) / length)
    bank = envelope * (wave - (envelope * wave).sum(axis=0))
    return bank.reshape(_TAPS**2, -1).astype(np.complex64).view(np.float32)


def describe(crops: np.ndarray) -> np.ndarray:
    """Unit-length float32 features (n, d) of uint8 crops (n, h, w) of any size."""
    down, across = _resampler(crops.shape[1], _HEIGHT), _resampler(crops.shape[2], _WIDTH)
    features = np.empty((len(crops), GRID[0] * GRID[1] * 32), np.float32)
    for crop, row in zip(crops, features, strict=True):
        grey = np.pad(np.log(down @ crop @ across.T + 4), _TAPS // 2, mode="reflect")
        patches = sliding_window_view(grey, (_TAPS, _TAPS))[::2, ::2].reshape(-1, _TAPS**2)
        strength = np.abs((patches @ _filters()).view(np.complex64))
        cells = strength.reshape(GRID[0], 2, GRID[1], 2, -1).sum(axis=(1, 3)) + 1e-4
        row[:] = np.sqrt(cells / cells.sum(axis=2, keepdims=True) / (GRID[0] * GRID[1])).ravel()
    return features
