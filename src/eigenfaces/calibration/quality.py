"""Whether faces are good enough to judge or to enrol, and whether they show one person."""

from collections.abc import Sequence

import numpy as np

from eigenfaces.features.extractor import Extractor


def flaws(
    extractor: Extractor, features: np.ndarray, widths: Sequence[int | None] = (), *, are_faces: bool = True
) -> list[str | None]:
    """Why each face (n, d) is too poor to judge, or None. `widths` are those of detected faces, in pixels."""
    return [
        f"too small: {width} pixels wide" if width is not None and width < extractor.least_width else None
        for width in widths or [None] * len(features)
    ]


def shows_several_people(extractor: Extractor, features: np.ndarray) -> bool:
    """Whether faces (n, d) that were given one name plainly show different people."""
    if not extractor.is_stored or len(features) < 4:
        return False
    vectors = extractor.vectors(features)
    return bool(np.median((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]) < 0.22)
