"""Whether faces are good enough to judge or to enrol, and whether they show one person."""

from collections.abc import Sequence

import numpy as np

from eigenfaces.features.extractor import Extractor
from eigenfaces.models.scorer import unit

_ADVICE = {
    "blurred": "too blurred to judge; use a sharper or closer picture",
    "grainy": "too grainy to judge; use a larger picture, or more light",
    "dark": "too dark to judge; use more light",
    "bright": "too bright to judge; use a less exposed picture",
    "covered": "too covered to judge; use a picture without sunglasses or a mask",
}

# Fewer pictures outside the largest group than this, in number or as a share, are strays.
_FEWEST_OTHERS, _LEAST_SHARE = 2, 0.4
# Two or three pictures show different people only if no two of them reach this cosine.
_UNRELATED = {2: 0.1, 3: 0.18}


def quality(extractor: Extractor, features: np.ndarray) -> np.ndarray:
    """From 1 for a clear face down to 0 for one too poor to judge (n,)."""
    return np.clip(1 - poorness(extractor, features) / extractor.poorness_limit(features), 0, 1)


def flaws(extractor: Extractor, features: np.ndarray, widths: Sequence[int | None] = ()) -> list[str | None]:
    """Why each face (n, d) is too poor to judge, or None. `widths` are those of detected faces, in pixels."""
    widths, found = widths or [None] * len(features), list[str | None]([None] * len(features))
    # A crop that no detector found may show anything, at any size, unless a face network reads it.
    is_testable = extractor.wants == "portrait" or any(widths)
    if is_testable and (cohort := extractor.cohort):
        for face in np.flatnonzero(quality(extractor, features) == 0).tolist():
            if widths[face] or extractor.wants == "portrait":
                weights = cohort.weights(extractor.vectors(features[[face]]))
                found[face] = _ADVICE[cohort.likeliest_faults(weights)[0]]
    return [
        f"too small: {width} pixels wide" if width is not None and width < extractor.least_width else flaw
        for width, flaw in zip(widths, found, strict=True)
    ]


def shows_several_people(extractor: Extractor, features: np.ndarray) -> bool:
    """Whether faces (n, d) that were given one name plainly show different people."""
    if (rule := extractor.mixture) is None or len(features) < rule.fewest_groups * rule.least_group:
        return False
    vectors = unit(extractor.telling_vectors(features))
    pairs = np.triu_indices(len(vectors), 1)
    cosines = (vectors @ vectors.T)[pairs]
    if len(vectors) < 2 * _FEWEST_OTHERS:
        return len(vectors) == len(features) and bool(cosines.max() < _UNRELATED[len(vectors)])
    if (cosines < rule.strangers).mean() < 0.15:  # the usual case, which spares importing SciPy
        return False
    from scipy.cluster.hierarchy import fcluster, linkage

    groups = fcluster(linkage(np.maximum(1 - cosines, 0), "average"), 1 - rule.same_person, "distance")
    sizes = np.bincount(groups)
    counted = sizes[sizes >= rule.least_group]
    if len(counted) < rule.fewest_groups:
        return False
    are_apart = cosines[groups[pairs[0]] != groups[pairs[1]]].mean() < rule.strangers
    return bool(
        are_apart and counted.sum() - counted.max() >= max(_FEWEST_OTHERS, _LEAST_SHARE * len(vectors))
    )


def poorness(extractor: Extractor, features: np.ndarray) -> np.ndarray:
    """What the faults of each picture (n,) add to the cosine of two strangers."""
    if (cohort := extractor.cohort) is None:
        return np.zeros(len(features))
    return cohort.quality(cohort.weights(extractor.vectors(features))).poorness
