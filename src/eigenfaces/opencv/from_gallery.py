"""A gallery as an OpenCV model."""

import re

import numpy as np

from eigenfaces.models.eigenfaces import DEFAULT_COMPONENTS
from eigenfaces.models.scorer import Projection
from eigenfaces.opencv.model import EIGEN, FISHER, NO_THRESHOLD, Model, ModelFile, project
from eigenfaces.opencv.training import train_eigen
from eigenfaces.recognition.snapshot import Snapshot


def own_model(snapshot: Snapshot) -> Projection | None:
    """The gallery's projection of pixels, if its method is one that OpenCV has."""
    return snapshot.recogniser.scorer.projection() if snapshot.recogniser.extractor.is_pixels else None


def as_model_file(snapshot: Snapshot) -> ModelFile:
    """The gallery's own model if OpenCV has its method, and else Eigenfaces trained on its crops."""
    people = sorted(range(len(snapshot.names)), key=snapshot.names.__getitem__)
    names = [snapshot.names[person] for person in people]
    # People who came from OpenCV without names get their numbers back.
    are_numbers = all(re.fullmatch(r"0|-?[1-9][0-9]{0,8}", name) for name in names)
    numbers = list(map(int, names)) if are_numbers else list(range(len(names)))
    crops = [snapshot.album.crops_of(person) for person in people]
    images, labels = np.concatenate(crops), np.repeat(np.array(numbers, np.int32), list(map(len, crops)))
    if own := own_model(snapshot):
        kind = FISHER if own.is_discriminant else EIGEN
        mean = own.mean.astype(np.float64)
        basis = own.basis
        projections = project(mean, basis, images)
        model = Model(kind, mean, basis, projections.var(axis=0), projections, labels, images.shape[1:])
    else:
        model = train_eigen(images, labels, DEFAULT_COMPONENTS)
    return ModelFile(model, NO_THRESHOLD, dict(zip(numbers, names, strict=True)))
