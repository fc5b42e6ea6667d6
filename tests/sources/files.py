import os
from pathlib import Path

import numpy as np
from PIL import Image

from eigenfaces.sources.collect import collect


def make(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.zeros((2, 2), np.uint8)).save(name, "PNG")


def found(*sources):
    listing = collect(sources)
    assert listing.failures == []
    return [(Path(os.path.normpath(path)).as_posix(), label) for path, label in listing.entries]
