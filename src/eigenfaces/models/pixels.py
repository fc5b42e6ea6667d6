"""What the three classical methods share: their features are the pixels themselves."""

import numpy as np

from eigenfaces.models.method import Method


class PixelMethod(Method):
    """Scores are minus a distance."""

    @classmethod
    def describe(cls, crops: np.ndarray) -> np.ndarray:
        return crops.reshape(len(crops), crops.shape[1] * crops.shape[2])
