"""Viola and Jones's cascade, which comes with OpenCV."""

import threading

import cv2
import numpy as np

from eigenfaces.imaging.decode import Picture
from eigenfaces.imaging.detection import Detection

_IN_BOX = np.array([[0.31, 0.39], [0.69, 0.39], [0.5, 0.6], [0.34, 0.77], [0.66, 0.77]])


class Cascade:
    def __init__(self, model: bytes) -> None:
        self._model = model.decode()
        self._local = threading.local()

    def find(self, picture: Picture) -> list[Detection]:
        if not hasattr(self._local, "net"):
            self._local.net = cv2.CascadeClassifier()
            storage = cv2.FileStorage(self._model, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
            self._local.net.read(storage.getFirstTopLevelNode())
        scale = picture.preview.shape[1] / picture.size[0]
        boxes = np.reshape(self._local.net.detectMultiScale(picture.preview, 1.1, 4), (-1, 4)) / scale
        return [Detection(box, box[:2] + box[2:] * _IN_BOX, 1.0) for box in boxes]
