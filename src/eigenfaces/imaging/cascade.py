"""Viola and Jones's cascade, which comes with OpenCV. It gives bare boxes; the mean face gives landmarks."""

import math
import threading
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from eigenfaces.errors import StoreError
from eigenfaces.imaging.align import cut, similarity
from eigenfaces.imaging.decode import Picture, search_scale
from eigenfaces.imaging.detection import Detection, distinct, in_picture, view
from eigenfaces.imaging.mean_face import settle

# The landmarks in one of the cascade's boxes, in shares of its side.
_IN_BOX = np.array([[0.31, 0.4], [0.69, 0.4], [0.5, 0.62], [0.34, 0.79], [0.66, 0.79]])
_CLOSE_SIDE, _CLOSE_BOX = 36, 26
_IN_CLOSE_LOOK = _IN_BOX * _CLOSE_BOX + (_CLOSE_SIDE - _CLOSE_BOX) / 2
_SURE = 0.83


class _Search(NamedTuple):
    """One pass: the view's longer side, the ratio between window sizes, and the evidence a face needs."""

    side: int
    step: float
    enough: float
    degrees: float = 0
    margin: int = 0
    mirrored_too: bool = False


# A small view has few windows, so it can be searched finely, and few of its hits are accidents.
_LARGE_FACES = _Search(96, 1.1, 0.42, mirrored_too=True)
# Tried only when no face is sure, as each pass may add a false one: close crops, and tilted heads.
_RETRIES = (
    _Search(96, 1.13, 0.62, margin=24),
    *(
        _Search(side, 1.13, 0.62, sign * degrees)
        for side, degrees in ((128, 15), (256, 35), (128, 60), (128, 90))
        for sign in (1, -1)
    ),
)


class Cascade:
    def __init__(self, model: bytes) -> None:
        self._model = model.decode(errors="replace")
        self._local = threading.local()

    def find(self, picture: Picture) -> list[Detection]:
        side = max(picture.size)
        faces = self._scan(picture, _Search(round(side * search_scale(picture.size)), 1.2, 0.57))
        if not any(face.confidence >= _SURE and face.box[2] > side / 3 for face in faces):
            faces += self._scan(picture, _LARGE_FACES)
        if not any(face.confidence >= _SURE for face in faces):
            faces += [face for search in _RETRIES for face in self._scan(picture, search)]
        faces = distinct(faces)
        return [face for face in faces if not any(_is_on_chest(face, wearer) for wearer in faces)]

    def _scan(self, picture: Picture, search: _Search) -> list[Detection]:
        """Faces by three kinds of evidence: the scan's hits, the hits once aligned, and the mean face."""
        grey, back = view(picture, search.side / max(picture.size), search.degrees, search.margin)
        boxes, faces = self._hits(grey, search.step), []
        if search.mirrored_too:
            mirrored = self._hits(cv2.flip(grey, 1), search.step)
            mirrored[:, 0] = grey.shape[1] - mirrored[:, 0] - mirrored[:, 2]
            boxes = np.vstack([boxes, mirrored])
        for box, hits in _clusters(boxes):
            rough = in_picture(box, box[:2] + box[2:] * _IN_BOX, 0, back)
            landmarks, likeness = settle(picture, rough.landmarks, rough=True)
            window = cut(
                picture, similarity(_IN_CLOSE_LOOK, landmarks), (_CLOSE_SIDE, _CLOSE_SIDE), sharp=False
            )
            evidence = likeness + 0.02 * len(self._hits(window, step=1.06)) + 0.1 * math.log(hits)
            if evidence >= search.enough:
                faces.append(Detection(rough.box, landmarks, 1 - math.exp(-2.5 * evidence)))
        return faces

    def _hits(self, grey: np.ndarray, step: float) -> np.ndarray:
        """Every window (n, 4) that the cascade accepts, with sizes `step` times apart."""
        if not hasattr(self._local, "classifier"):
            self._local.classifier = _load(self._model)
        return np.reshape(self._local.classifier.detectMultiScale(grey, step, 0, minSize=(20, 20)), (-1, 4))


def _is_on_chest(face: Detection, wearer: Detection) -> bool:
    """Prints and folds of clothing pass for large faces, which would then be taken for the subject."""
    across, down = (face.centre - wearer.centre) / wearer.box[2]
    is_there = abs(across) < 1.5 and 1 < down < 4
    return bool(
        is_there and face.box[2] > 1.3 * wearer.box[2] and wearer.confidence >= _SURE > face.confidence
    )


def _load(model: str) -> "cv2.CascadeClassifier":
    if not hasattr(cv2, "CascadeClassifier"):
        raise StoreError("the gallery finds faces by a cascade, which needs opencv-contrib-python-headless")
    classifier = cv2.CascadeClassifier()
    try:
        storage = cv2.FileStorage(model, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        if classifier.read(storage.getFirstTopLevelNode()):
            return classifier
    except (cv2.error, SystemError):
        pass
    raise StoreError("the gallery's copy of the face detector is damaged")


def _clusters(boxes: np.ndarray) -> Iterator[tuple[np.ndarray, int]]:
    """The mean and the count of each bunch of like boxes, the fullest first."""
    centres, sides = boxes[:, :2] + boxes[:, 2:] / 2, boxes[:, 2:3]
    alike = np.abs(np.log(sides / sides.T)) < 0.45
    for axis in centres.T:
        alike &= np.abs(axis[:, None] - axis) < 0.3 * sides
    left = np.ones(len(boxes), bool)
    for index in np.argsort(-alike.sum(axis=1), kind="stable"):
        if left[index]:
            members = alike[index] & left
            left &= ~members
            yield boxes[members].mean(axis=0), int(members.sum())
