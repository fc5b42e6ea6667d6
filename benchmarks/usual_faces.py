"""Recompute the usual face's layout at five framings, which steadies the test for a face in small galleries.

    python -m benchmarks.usual_faces --data DATA src/eigenfaces/models/faceness_usual.npy

Each is a mean over the 100 pictures that att-open enrols (AT&T Laboratories Cambridge), none of them a probe
there or in att-5. They take no part in telling people apart.
"""

from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import measure
from eigenfaces.imaging.features import describe
from eigenfaces.models.faceness import layouts

# (left, top, right, bottom) in an AT&T portrait: from the whole head to the eyes and mouth alone.
_FRAMINGS = [(0, 0, 92, 112), (6, 6, 86, 110), (12.5, 11.5, 79.5, 105.3), (15, 27, 77, 102), (19, 39, 73, 98)]


def usual_layouts(pictures: list[Image.Image]) -> np.ndarray:
    means = []
    for box in _FRAMINGS:
        crops = np.array([picture.resize((80, 112), Image.Resampling.BICUBIC, box) for picture in pictures])
        means.append(layouts(describe(crops)).mean(axis=0))
    return (means / np.linalg.norm(means, axis=1, keepdims=True)).astype(np.float16)


if __name__ == "__main__":
    options = measure.parser(__doc__)
    options.add_argument("output", type=Path, help="the .npy file to write")
    given = options.parse_args()
    paths = [given.data / f"att/s{person}/{number}.pgm" for person in range(1, 21) for number in range(1, 6)]
    np.save(given.output, usual_layouts([Image.open(path) for path in paths]))
