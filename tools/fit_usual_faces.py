"""Fit src/eigenfaces/models/faceness_usual.npy on the AT&T faces (AT&T Laboratories Cambridge).

    python tools/fit_usual_faces.py FOLDER_OF_ATT_FACES

It holds the mean layout of pictures 1 to 5 of people 1 to 20, at five framings. These steady the test for a
face in small galleries, and take no part in telling people apart.
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image

from eigenfaces.features.local import describe
from eigenfaces.models.faceness import USUAL_PATH, layouts

# (left, top, right, bottom) in an AT&T portrait: from the whole head to the eyes and mouth alone.
_FRAMINGS = [(0, 0, 92, 112), (6, 6, 86, 110), (12.5, 11.5, 79.5, 105.3), (15, 27, 77, 102), (19, 39, 73, 98)]


def usual_layouts(pictures: list[Image.Image]) -> np.ndarray:
    means = []
    for box in _FRAMINGS:
        crops = np.array([picture.resize((80, 112), Image.Resampling.BICUBIC, box) for picture in pictures])
        means.append(layouts(describe(crops)).mean(axis=0))
    return (means / np.linalg.norm(means, axis=1, keepdims=True)).astype(np.float16)


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path)
    folder = options.parse_args().folder
    paths = [folder / f"s{person}/{number}.pgm" for person in range(1, 21) for number in range(1, 6)]
    np.save(USUAL_PATH, usual_layouts([Image.open(path) for path in paths]))
