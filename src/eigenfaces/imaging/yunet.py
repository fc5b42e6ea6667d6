"""YuNet (Wu, Peng and Yu, 2023), run by OpenCV."""

import threading

import cv2
import numpy as np

from eigenfaces.imaging.decode import Picture
from eigenfaces.imaging.detection import Detection


class YuNet:
    def __init__(self, model: bytes) -> None:
        self._model = np.frombuffer(model, np.uint8)
        self._local = threading.local()

    def find(self, picture: Picture) -> list[Detection]:
        scale = min(1, 1024 / max(picture.size))
        size = tuple(max(1, round(side * scale)) for side in picture.size)
        grey = cv2.resize(picture.grey_at(scale), size, interpolation=cv2.INTER_AREA)
        if not hasattr(self._local, "net"):
            self._local.net = cv2.FaceDetectorYN.create("onnx", self._model, self._model[:0], (32, 32), 0.8)
        self._local.net.setInputSize(size)
        rows = self._local.net.detect(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR))[1]
        if rows is None:
            return []
        return [Detection(row[:4] / scale, row[4:14].reshape(5, 2) / scale, float(row[14])) for row in rows]
