"""Turk and Pentland's face map: the distance from face space of the window at every position, by FFT.

On raw pixels any smooth patch lies near face space. So windows are compared by local contrast and by the
strength of edges in four directions, less their mean and at unit length, which also cancels the lighting.
A ridge on the weights also counts distance inside the space, much as Moghaddam and Pentland's density does.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np
from scipy import fft, ndimage

from eigenfaces.errors import InputError
from eigenfaces.imaging.decode import resize
from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.linalg.solve import fit_eigenspace

# A crop's outermost pixels depend on what surrounded it, so windows leave them out.
MARGIN = 1
_WINDOW_PIXELS, _SHORTEST_SIDE = 640, 5
_COMPONENTS, _FOLDS = 24, 4
# The ridge on a window's weights, as a share of the total variance.
_RIDGE = 0.02
# Added to each value's variance, so that a blank window is far from everything instead of undefined.
_BLANK = 1e-3
_TILE = 128
# The search picks each face's best place and size, so nearly all come close to the held-out median.
# The allowance beyond it shrinks with the root of the number of people, or pictures, that were held out.
_REACH, _ALLOWANCE, _FURTHEST = 1.035, 0.3, 1.12
# Ordinary scenes hold windows about this near, whatever the gallery.
_CLUTTER = 0.87


def channels(grey: np.ndarray) -> np.ndarray:
    """The float32 planes (..., 5, h, w) of pictures (..., h, w)."""

    def blur(planes: np.ndarray, sigma: float) -> np.ndarray:
        return ndimage.gaussian_filter(planes, sigma, truncate=3, axes=(-2, -1))

    grey = grey.astype(np.float32)
    detail = grey - blur(grey, 2.5)
    contrast = 0.5 * detail / np.sqrt(blur(detail**2, 2.5) + 16)
    down, across = np.gradient(grey, axis=(-2, -1))
    edges = np.abs(np.stack([across, (across + down) * 0.5**0.5, down, (down - across) * 0.5**0.5], axis=-3))
    edges /= blur(np.sqrt(down**2 + across**2), 2.5)[..., None, :, :] + 2
    return np.concatenate([contrast[..., None, :, :], blur(edges, 0.8) - 0.6], axis=-3)


def normalised(windows: np.ndarray) -> np.ndarray:
    """Windows (n, 5, h, w) as rows (n, d) of zero mean and, unless blank, about unit length."""
    rows = windows.reshape(len(windows), -1)
    rows = rows - rows.mean(axis=1, keepdims=True)
    return rows / np.sqrt(np.vecdot(rows, rows) + _BLANK * rows.shape[1])[:, None]


def window_distances(space: Eigenspace, rows: np.ndarray) -> np.ndarray:
    """The root of the least ‖z − m − Uw‖² + ρ Σ w²/λ for each of rows (n, d)."""
    gaps = rows - space.mean
    weights = gaps @ _shrunk_basis(space).T
    return np.sqrt(np.maximum(np.vecdot(gaps, gaps) - np.vecdot(weights, weights), 0))


def _shrunk_basis(space: Eigenspace) -> np.ndarray:
    gains = space.eigenvalues / (space.eigenvalues + _RIDGE * space.total_variance)
    return space.basis * np.sqrt(gains, dtype=np.float32)[:, None]


@dataclass(frozen=True, eq=False)
class FaceMap:
    """A small face space of whatever the crops show."""

    space: Eigenspace
    size: tuple[int, int]  # the width and height that crops were reduced to, margins included
    limit: float  # windows that are nearer than this count as found

    @classmethod
    def fit(cls, crops: np.ndarray, labels: np.ndarray) -> Self:
        """Fit to uint8 crops (n, h, w). The limit comes from people, or else pictures, held out in turn."""
        height, width = crops.shape[1:]
        if min(height, width) < _SHORTEST_SIDE:
            raise InputError(f"crops of {width}x{height} are too small to search for; enrol larger ones")
        scale = min(1, max((_WINDOW_PIXELS / (height * width)) ** 0.5, _SHORTEST_SIDE / min(height, width)))
        size = round(width * scale), round(height * scale)
        small = np.stack([resize(crop, size) for crop in crops]).astype(np.float32)
        # The search meets a face between two positions, so the held-out ones are moved by half a pixel.
        moved = ndimage.shift(small, (0, 0.5, 0.5), order=1, mode="nearest")
        rows, probes = (normalised(channels(x)[..., MARGIN:-MARGIN, MARGIN:-MARGIN]) for x in (small, moved))
        space = fit_eigenspace(rows, _COMPONENTS)
        groups = np.unique(labels, return_inverse=True)[1]
        if groups.max() + 1 < _FOLDS:
            groups = np.arange(len(rows))
        if len(rows) == 1:
            return cls(space, size, min(1.5 * float(window_distances(space, probes)[0]), _CLUTTER))
        folds = groups % _FOLDS
        held_out = [
            window_distances(fit_eigenspace(rows[folds != fold], _COMPONENTS), probes[folds == fold])
            for fold in range(folds.max() + 1)
        ]
        reach = min(_REACH + _ALLOWANCE / (groups.max() + 1) ** 0.5, _FURTHEST)
        limit = reach * np.median(np.concatenate(held_out))
        return cls(space, size, min(float(limit), _CLUTTER))

    @property
    def window(self) -> tuple[int, int]:
        """The height and width of what is compared."""
        return self.size[1] - 2 * MARGIN, self.size[0] - 2 * MARGIN

    def distances(self, grey: np.ndarray) -> np.ndarray:
        """The distance from face space of each window that lies in a picture, by its top left pixel."""
        planes = channels(grey)
        (height, width), (tile_height, tile_width) = self.window, self._tile
        result = np.empty((grey.shape[0] - height + 1, grey.shape[1] - width + 1), np.float32)
        down, across = tile_height - height + 1, tile_width - width + 1
        for top, left in product(range(0, result.shape[0], down), range(0, result.shape[1], across)):
            tile = planes[:, top : top + tile_height, left : left + tile_width]
            result[top : top + down, left : left + across] = self._tile_distances(tile)
        return result

    def _tile_distances(self, tile: np.ndarray) -> np.ndarray:
        """‖z − m‖² − Σ(u·(z − m))², where each product of the windows z with m or u is one correlation."""
        sums, squares = (_window_sums(plane.sum(axis=0), self.window) for plane in (tile, tile**2))
        mean, count = self.space.mean, len(self.space.mean)
        energy = np.maximum(squares - sums**2 / count, 0).astype(np.float32)
        lengths = np.sqrt(energy + _BLANK * count)
        # m and each u sum to zero, so a window's own mean drops out of its products with them.
        spectra = fft.rfft2(tile, self._tile)
        mixed = self._kernels[0] * spectra[0]
        for kernels, spectrum in zip(self._kernels[1:], spectra[1:], strict=True):
            mixed += kernels * spectrum
        products = (
            fft.irfft2(mixed, self._tile, overwrite_x=True)[:, : sums.shape[0], : sums.shape[1]] / lengths
        )
        weights = products[1:] - self._offsets
        to_mean = energy / lengths**2 - 2 * products[0] + mean @ mean
        return np.sqrt(np.maximum(to_mean - np.einsum("kyx,kyx->yx", weights, weights), 0))

    @cached_property
    def _tile(self) -> tuple[int, int]:
        """Tiles of one size keep the work in cache, and let the kernels be transformed once."""
        height, width = (max(_TILE, fft.next_fast_len(2 * side, real=True)) for side in self.window)
        return height, width

    @cached_property
    def _offsets(self) -> np.ndarray:
        return (_shrunk_basis(self.space) @ self.space.mean)[:, None, None]

    @cached_property
    def _kernels(self) -> np.ndarray:
        """The conjugate spectra (5, 1 + k, ...) of the mean and the eigenfaces."""
        pictures = np.vstack([self.space.mean, _shrunk_basis(self.space)]).reshape(
            len(self.space.basis) + 1, -1, *self.window
        )
        return np.ascontiguousarray(fft.rfft2(pictures.swapaxes(0, 1), self._tile).conj())


def _window_sums(plane: np.ndarray, window: tuple[int, int]) -> np.ndarray:
    totals = np.zeros((plane.shape[0] + 1, plane.shape[1] + 1))
    totals[1:, 1:] = plane.cumsum(axis=0, dtype=np.float64).cumsum(axis=1)
    strips = totals[window[0] :] - totals[: -window[0]]
    return strips[:, window[1] :] - strips[:, : -window[1]]
