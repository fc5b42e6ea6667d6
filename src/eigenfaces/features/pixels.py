"""The textbook's features: a crop's grey pixels, row by row."""

from collections.abc import Callable

import numpy as np

from eigenfaces.features.extractor import Extractor, Products
from eigenfaces.imaging.face import Face


class Pixels(Extractor):
    name = identity = "pixels"
    summary = "its grey pixels"
    description = "A picture is described by its grey pixels, a number for each."
    is_pixels = True

    def describe(self, images: np.ndarray) -> np.ndarray:
        return images.reshape(len(images), images.shape[1] * images.shape[2])

    def regions(
        self, face: Face, products: Products, score: Callable[[np.ndarray], np.ndarray]
    ) -> np.ndarray:
        return np.sum([first * second for first, second in products], axis=0).reshape(face.crop.shape)
