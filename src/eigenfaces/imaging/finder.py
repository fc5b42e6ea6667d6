"""A gallery's detector, which costs nothing until a picture needs it."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from eigenfaces import extras
from eigenfaces.imaging.decode import Picture
from eigenfaces.imaging.detection import Detection, Detector
from eigenfaces.imaging.mean_face import filling_face, fills, settle

DETECTORS = ("yunet", "cascade")

_SURELY_A_FACE = 0.47
# OpenCV swaps its own module while it is imported, so a second thread could get half of it.
_LOADING = threading.Lock()


class Finder:
    """A detector's name and its file, or a way to read the file. Picklable and thread-safe."""

    def __init__(self, name: str, file: bytes | Callable[[], bytes]) -> None:
        self.name = name
        self._file = file
        self._lock = threading.Lock()

    @property
    def file(self) -> bytes:
        with self._lock:
            if callable(self._file):
                self._file = bytes(self._file())
            return self._file

    def find(self, picture: Picture) -> list[Detection]:
        """Every face, the largest first."""
        file = self.file
        with _LOADING:
            detector = _detector(self.name, file)
        detections = detector.find(picture)
        if not detections:
            # Detectors go by a head's outline, so they miss or misjudge a close crop, which has none.
            landmarks, likeness = filling_face(picture)
            whole = Detection(np.array([0, 0, *picture.size], float), landmarks, likeness)
            return [whole] if likeness >= _SURELY_A_FACE else []
        if len(detections) == 1 and fills(detections[0].landmarks, picture):
            ends = settle(picture, detections[0].landmarks), filling_face(picture)
            return [replace(detections[0], landmarks=max(ends, key=lambda end: end[1])[0])]
        return sorted(detections, key=lambda detection: -detection.area)

    def __reduce__(self) -> tuple[Any, ...]:
        return Finder, (self.name, self.file)


@lru_cache(maxsize=4)
def _detector(name: str, file: bytes) -> Detector:
    extras.require("photos", "finding faces in photos")
    if name == "yunet":
        from eigenfaces.imaging.yunet import YuNet

        return YuNet(file)
    from eigenfaces.imaging.cascade import Cascade

    return Cascade(file)
