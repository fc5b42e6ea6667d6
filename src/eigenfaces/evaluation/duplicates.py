"""Finding probes that the fit has seen, under another file name or saved again."""

from collections.abc import Collection
from functools import cache

import numpy as np

from eigenfaces.evaluation.cutting import Cut
from eigenfaces.evaluation.results import Duplicate
from eigenfaces.imaging.decode import resize
from eigenfaces.linalg.neighbours import nearest

_THUMBNAIL = (24, 24)
# A photo saved again at half size or low quality stays within this; two AT&T shots are 0.13 or more apart.
_NEAR = 0.1


class DuplicateFinder:
    """Gathers duplicates over the folds."""

    def __init__(self) -> None:
        self.found: dict[Duplicate, None] = {}  # an ordered set
        self._thumbnail = cache(_thumbnail)

    def look(self, probes: Collection[Cut], enrolled: Collection[Cut]) -> None:
        """Record each probe that has a copy among the enrolled pictures, with that copy."""
        exact = {cut.digest: cut.sample.file for cut in enrolled if cut.digest}
        found = {cut: (exact[cut.digest], True) for cut in probes if cut.digest in exact}
        asked, held = ([cut for cut in side if cut.face] for side in (probes, enrolled))
        if asked and held:
            closest = nearest(*(np.array([self._thumbnail(cut) for cut in side]) for side in (asked, held)))
            for cut, index, distance in zip(asked, *closest, strict=True):
                if distance < _NEAR:
                    found.setdefault(cut, (held[index].sample.file, False))
        self.found |= dict.fromkeys(Duplicate(cut.sample.file, *copy) for cut, copy in found.items())


def _thumbnail(cut: Cut) -> np.ndarray:
    """A small crop (d,) with mean 0 and length 1, so that size, brightness and contrast do not count."""
    values = resize(np.asarray(cut.sample.crop), _THUMBNAIL).ravel().astype(np.float32)
    values -= values.mean()
    return values / (np.linalg.norm(values) or 1)
