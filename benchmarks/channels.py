"""Recompute the matrix that mixes each cell's phase products into channels. It is learned from no face.

    python -m benchmarks.channels src/eigenfaces/imaging/features_channels.npy

Changing that file changes every feature, so stored models and the prior must then be fitted again.
"""

from pathlib import Path

import numpy as np

from benchmarks import measure
from eigenfaces.imaging.features import CHANNELS
from eigenfaces.imaging.features_gabor import phase_products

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
    return np.hstack(halves).astype(np.float32)


if __name__ == "__main__":
    options = measure.parser(__doc__, needs_data=False)
    options.add_argument("output", type=Path, help="the .npy file to write")
    generator = np.random.default_rng(0)
    np.save(options.parse_args().output, channel_matrix([dead_leaves(generator) for _ in range(200)]))
