"""A gallery's detector, which costs nothing until a picture needs it."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from importlib import import_module
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

import numpy as np

from eigenfaces import extras
from eigenfaces.errors import MissingExtraError
from eigenfaces.imaging.align import cut
from eigenfaces.imaging.decode import Picture, load_picture
from eigenfaces.imaging.detection import SURROUND, Detection, Detector, at_point, in_picture
from eigenfaces.imaging.mean_face import filling_face, fills, settle
from eigenfaces.imaging.networks import NETWORKS, network_file
from eigenfaces.imaging.runner import IMPORTING_OPENCV

DETECTORS = ("yunet", "cascade")

# Likeness to the mean face: enough where no detector agrees, and enough to try no other start.
_SURELY_A_FACE, _WELL_FITTED = 0.47, 0.6
_BOX_VIEW_SIDE = 128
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
            whole = Detection(np.array([0, 0, *picture.size], float), landmarks, likeness, likeness)
            return [whole] if likeness >= _SURELY_A_FACE else []
        if (
            len(detections) == 1
            and detections[0].likeness < _WELL_FITTED
            and fills(detections[0].landmarks, picture)
        ):
            ends = settle(picture, detections[0].landmarks), filling_face(picture)
            landmarks, likeness = max(ends, key=lambda end: end[1])
            return [replace(detections[0], landmarks=landmarks, likeness=likeness)]
        return sorted(detections, key=lambda detection: -detection.area)

    def find_in_box(self, picture: Picture, box: np.ndarray) -> Detection | None:
        """The face in a box (x, y, width, height), sought in an enlarged view of just that part."""
        side, middle = 2 * max(*box[2:], 8), box[:2] + box[2:] / 2
        step = min(side, 2 * max(picture.size)) / _BOX_VIEW_SIDE
        back = np.column_stack([np.eye(2) * step, middle - step * _BOX_VIEW_SIDE / 2])
        part = load_picture(cut(picture, back, (_BOX_VIEW_SIDE, _BOX_VIEW_SIDE), fill=SURROUND))
        faces = [in_picture(face.box, face.best_landmarks, face.confidence, back) for face in self.find(part)]
        return at_point(faces, middle)

    def __reduce__(self) -> tuple[Any, ...]:
        return Finder, (self.name, self.file)


def best_finder(*, download: bool) -> Finder:
    """YuNet if its file can be had, or else the cascade that comes with OpenCV."""
    file = network_file("yunet", download)
    return Finder("yunet", file) if file else Finder("cascade", cascade_file())


def cascade_file() -> bytes:
    spec = PathFinder.find_spec("cv2")  # Without the cost of importing it.
    try:
        return (
            Path(str(spec and spec.origin)).parent / "data" / "haarcascade_frontalface_alt2.xml"
        ).read_bytes()
    except OSError as error:
        raise MissingExtraError(
            "this OpenCV has no face cascade: set EIGENFACES_YUNET to a copy of "
            f"{NETWORKS['yunet'].file_name}, or replace it with opencv-contrib-python-headless"
        ) from error


@lru_cache(maxsize=4)
def _detector(name: str, file: bytes) -> Detector:
    extras.require("photos", "finding faces in photos")
    with IMPORTING_OPENCV:
        import_module("cv2")
    if name == "yunet":
        from eigenfaces.imaging.yunet import YuNet

        return YuNet(file)
    from eigenfaces.imaging.cascade import Cascade

    return Cascade(file)
