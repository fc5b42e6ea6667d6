"""Whether a crop is laid out like the gallery's: edges where its eyes, nose and mouth are, or its strokes."""

from pathlib import Path

import numpy as np

from eigenfaces.features.local import CHANNELS, SHAPE, textures
from eigenfaces.models.scorer import unit
from eigenfaces.sampling import thinned

# A crop further than this from every prototype is not a face. Unrelated pictures lie at about 1.
LIMIT = 0.82

USUAL_PATH = Path(__file__).with_name("faceness_usual.npy")  # from `tools/fit_usual_faces.py`
# The usual face of the gallery's framing counts as this many of its pictures, if they resemble it so much.
_USUAL_PICTURES, _RESEMBLANCE = 3, 0.25
# People whose pictures lie further than this from every prototype get their own.
_COVERED, _MOST_PROTOTYPES = 0.8, 16
_MOST_PICTURES = 20

# The rim is hair and background, and any round thing matches a head's outline.
_CELL_WEIGHTS = np.ones((*SHAPE[1:3], 1), np.float32)
_CELL_WEIGHTS[[0, -1]] /= 2
_CELL_WEIGHTS[:, 0] /= 2


def layouts(features: np.ndarray) -> np.ndarray:
    """Unit rows (n, d / 2): how each cell of the symmetric part differs from the crop's overall texture."""
    cells = features.reshape(-1, *SHAPE)[:, 0].copy()
    cells[..., : CHANNELS // 2] -= textures(features)[:, None, None]
    return unit((unit(cells) * _CELL_WEIGHTS).reshape(len(cells), -1))


def fit_prototypes(people: list[np.ndarray]) -> np.ndarray:
    """Unit layouts (m, d / 2) from each person's features: everyone's, then those of people unlike it."""
    groups = [thinned(features, _MOST_PICTURES) for features in people]
    means = np.array([layouts(group).mean(axis=0) for group in groups])
    counts = np.array([min(len(group), 2 * _USUAL_PICTURES) for group in groups], np.float32)
    usual = np.load(USUAL_PATH).astype(np.float32)
    prototypes = _steadied(counts @ means, usual)[None]
    if (usual @ prototypes[0]).max() <= _RESEMBLANCE:
        # Not faces, or too dark to show their framing: a face of any framing is still a face.
        prototypes = np.vstack([prototypes, usual])
    gaps = 1 - (means @ prototypes.T).max(axis=1)
    while gaps.max() > _COVERED and len(prototypes) < _MOST_PROTOTYPES:
        person = gaps.argmax()
        prototypes = np.vstack([prototypes, _steadied(counts[person] * means[person], usual)])
        gaps = np.minimum(gaps, 1 - (means @ prototypes.T).max(axis=1))
        gaps[person] = 0
    return prototypes


def distances(features: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
    """One less the cosine (n,) between each crop's layout and the closest prototype."""
    return 1 - (layouts(features) @ prototypes.T).max(axis=1)


def _steadied(total: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """A sum of few layouts shows one person more than a face, so the usual face of that framing is added."""
    cosines = usual @ unit(total)
    return unit(total + usual[cosines.argmax()] * (_USUAL_PICTURES if cosines.max() > _RESEMBLANCE else 0))
