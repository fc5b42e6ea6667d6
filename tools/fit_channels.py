"""Fit src/eigenfaces/imaging/features_channels.npy on generated pictures.

    python tools/fit_channels.py

That file is part of every feature: after a change, fit the usual faces, the prior and all galleries again.
"""

import numpy as np

from eigenfaces.features.gabor import phase_products
from eigenfaces.features.local import CHANNELS, CHANNELS_PATH

# Full whitening, the power 0.5, raises noise as much as signal.
_WHITENING = 0.25


def dead_leaves(random: np.random.Generator) -> np.ndarray:
    """A picture of overlapping ellipses of all sizes, whose edges have the statistics of natural scenes."""
    y, x = np.indices((160, 128))
    picture = np.full(y.shape, 100.0)
    for radius in 6 / np.sqrt(np.sort(random.uniform(0.002, 1, 150))):
        centre = complex(random.uniform(0, 128), random.uniform(0, 160))
        turned = (x + 1j * y - centre) * np.exp(1j * random.uniform(0, np.pi))
        picture[turned.real**2 + random.uniform(1, 6) * turned.imag**2 < radius**2] = random.uniform(30, 220)
    return np.clip(picture + random.normal(0, 3, y.shape), 0, 255).astype(np.uint8)


def channel_matrix(pictures: list[np.ndarray]) -> np.ndarray:
    """Partly whitened principal directions: first those that a mirror keeps, then those that it negates."""
    plain = np.array([phase_products(picture) for picture in pictures], np.float64)
    mirrored = np.array([phase_products(picture[:, ::-1])[:, ::-1] for picture in pictures])
    halves = []
    for part in (plain + mirrored, plain - mirrored):
        values, vectors = np.linalg.eigh(np.cov(part.reshape(-1, part.shape[-1]), rowvar=False))
        halves.append(vectors[:, -CHANNELS // 2 :] / values[-CHANNELS // 2 :] ** _WHITENING)
    matrix = np.hstack(halves).astype(np.float32)
    # Eigenvectors have no sign of their own.
    return matrix * np.sign(np.arange(len(matrix)) ** 2 @ matrix).astype(np.float32)


if __name__ == "__main__":
    generator = np.random.default_rng(0)
    np.save(CHANNELS_PATH, channel_matrix([dead_leaves(generator) for _ in range(200)]))
