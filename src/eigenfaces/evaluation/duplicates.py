"""Finding probes that the fit has seen, under another file name or saved again."""

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np

from eigenfaces.evaluation.results import Duplicate
from eigenfaces.imaging.decode import resize
from eigenfaces.linalg.neighbours import nearest

if TYPE_CHECKING:
    from eigenfaces.evaluation.cutting import Cut

_THUMBNAIL = (24, 24)
# A picture saved again at half size or low quality stays within 0.04; two AT&T shots are 0.13 or more apart.
_NEAR = 0.06


def fingerprint(grey: np.ndarray) -> np.ndarray:
    """A thumbnail (d,) with mean 0 and length 1, so that size, brightness and contrast do not count."""
    values = resize(grey, _THUMBNAIL).ravel().astype(np.float32)
    values -= values.mean()
    return values / (np.linalg.norm(values) or 1)


def find_duplicates(probes: "Collection[Cut]", enrolled: "Collection[Cut]") -> list[Duplicate]:
    """Each probe that has a copy among the enrolled pictures, with that copy."""
    if not (probes and enrolled):
        return []
    files = [cut.sample.file for cut in enrolled]
    exact = {cut.digest: cut.sample.file for cut in enrolled if cut.digest}
    closest = nearest(*(np.array([cut.fingerprint for cut in side]) for side in (probes, enrolled)))
    return [
        Duplicate(cut.sample.file, exact.get(cut.digest, files[index]), cut.digest in exact)
        for cut, index, distance in zip(probes, *closest, strict=True)
        if cut.digest in exact or distance < _NEAR
    ]
