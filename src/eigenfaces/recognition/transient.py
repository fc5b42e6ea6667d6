"""A gallery that is never stored: what `Gallery` would hold after enrolling the same faces."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eigenfaces.calibration.recogniser import fit_recogniser
from eigenfaces.imaging.face import Face
from eigenfaces.models.scorer import Templates
from eigenfaces.recognition.setup import Setup
from eigenfaces.recognition.snapshot import Model, Snapshot


@dataclass(frozen=True)
class _Album:
    faces: Sequence[Sequence[Face]]
    features: Sequence[np.ndarray]

    def ids_of(self, person: int) -> list[int]:
        return list(range(len(self.features[person])))

    def crops_of(self, person: int) -> np.ndarray:
        return np.array([face.crop for face in self.faces[person]])

    def faces_of(self, person: int) -> list[Face]:
        return list(self.faces[person])

    def features_of(self, person: int) -> np.ndarray:
        return self.features[person]


def fit_snapshot(
    setup: Setup, names: Sequence[str], faces: Sequence[Sequence[Face]], features: Sequence[np.ndarray]
) -> Snapshot:
    """Fit and calibrate on each person's faces and features (n, d). Vectors come with no faces."""
    settings, framing, extractor, _ = setup
    has_crops = framing is not None and extractor.wants == "crop"
    recogniser, rows = fit_recogniser(
        str(settings.method),
        extractor,
        np.concatenate(features),
        np.repeat(np.arange(len(names)), [len(own) for own in features]),
        crops=np.array([face.crop for own in faces for face in own]) if has_crops else None,
        framing=framing,
        components=settings.components,
    )
    templates = Templates.stack(rows, lambda person: extractor.vectors(features[person]))
    return Snapshot(
        settings, names, framing, extractor, Model(recogniser, templates, _Album(faces, features))
    )
