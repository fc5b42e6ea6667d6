"""Whether faces are good enough to judge or to enrol, and whether they show one person."""

from collections.abc import Sequence

import numpy as np

from eigenfaces.features.cohort import cohort_for
from eigenfaces.features.extractor import Extractor

# The poorness at which a person's own pictures score little more than strangers' do. A deep feature shortens
# with the picture's quality, so its limit is a share of its length.
_LOCAL_LIMIT, _DEEP_LIMIT = 0.14, 0.024
_ADVICE = {
    "blurred": "too blurred to judge; use a sharper or closer picture",
    "grainy": "too grainy to judge; use a larger picture, or more light",
    "dark": "too dark to judge; use more light",
    "bright": "too bright to judge; use a less exposed picture",
    "covered": "too covered to judge; use a picture without sunglasses or a mask",
}

# Groups of faces with a lower mean cosine than this are different people.
_DIFFERENT = 0.22
# Profiles and poor pictures give shorter deep features. They can be unlike their own person, so do not count.
_CLEAR_LENGTH = 9
# Fewer pictures outside the largest group than this, in number or as a share, are strays.
_FEWEST_OTHERS, _LEAST_SHARE = 2, 0.4


def quality(extractor: Extractor, features: np.ndarray) -> np.ndarray:
    """From 1 for a clear face down to 0 for one too poor to judge (n,). Only deep and local features tell."""
    if extractor.name not in ("deep", "local"):
        return np.ones(len(features))
    limit = _DEEP_LIMIT * np.linalg.norm(features, axis=1) if extractor.name == "deep" else _LOCAL_LIMIT
    return np.clip(1 - poorness(extractor, features) / limit, 0, 1)


def flaws(extractor: Extractor, features: np.ndarray, widths: Sequence[int | None] = ()) -> list[str | None]:
    """Why each face (n, d) is too poor to judge, or None. `widths` are those of detected faces, in pixels."""
    widths, found = widths or [None] * len(features), list[str | None]()
    for face, (width, measure) in enumerate(zip(widths, quality(extractor, features), strict=True)):
        if width is not None and width < extractor.least_width:
            found.append(f"too small: {width} pixels wide")
        # A crop that no detector found may show anything, at any size, unless a face network reads it.
        elif measure == 0 and (width is not None or extractor.wants == "portrait"):
            cohort = cohort_for(extractor.name)
            (fault,) = cohort.likeliest_faults(cohort.weights(extractor.vectors(features[face : face + 1])))
            found.append(_ADVICE[fault])
        else:
            found.append(None)
    return found


def shows_several_people(extractor: Extractor, features: np.ndarray) -> bool:
    """Whether faces (n, d) that were given one name plainly show different people.

    Only deep features can tell: in local ones, one person on two days can be as unlike as two people.
    """
    if extractor.name != "deep":
        return False
    vectors = extractor.vectors(features[np.linalg.norm(features, axis=1) >= _CLEAR_LENGTH])
    if len(vectors) < 2 * _FEWEST_OTHERS:
        return False
    cosines = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
    if (cosines < _DIFFERENT).mean() < 0.15:  # the usual case, which spares importing SciPy
        return False
    from scipy.cluster.hierarchy import fcluster, linkage

    groups = fcluster(linkage(np.maximum(1 - cosines, 0), "average"), 1 - _DIFFERENT, "distance")
    others = len(vectors) - np.bincount(groups).max()
    return bool(others >= max(_FEWEST_OTHERS, _LEAST_SHARE * len(vectors)))


def poorness(extractor: Extractor, features: np.ndarray) -> np.ndarray:
    """What the faults of each picture (n,) add to the cosine of two strangers."""
    cohort = cohort_for(extractor.name)
    return cohort.quality(cohort.weights(extractor.vectors(features))).poorness
