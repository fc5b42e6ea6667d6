"""Generated pictures: each "person" is a smooth random pattern, and each picture a noisy copy of it."""

import numpy as np
from PIL import Image

# Those that need neither faces nor a network.
CROP_METHODS = ("local", "eigenfaces", "subspaces", "fisherfaces")


def pictures_of(person, count, *, first=0, size=(24, 28)):
    """uint8 (count, height, width); the same arguments always give the same pictures."""
    coarse = np.random.default_rng([1, person]).uniform(40, 215, (7, 6)).astype(np.float32)
    pattern = np.asarray(Image.fromarray(coarse).resize(size, Image.Resampling.BICUBIC))
    noise = [np.random.default_rng([2, person, first + n]).normal(0, 6, pattern.shape) for n in range(count)]
    return np.clip(pattern + noise, 0, 255).astype(np.uint8)


def crowd(people, count=3):
    return {f"p{person}": pictures_of(person, count) for person in people}
