"""SFace (Zhong et al., 2021), the network that turns an aligned face into 128 numbers."""

import threading
from typing import Any

import numpy as np

from eigenfaces import extras
from eigenfaces.errors import StoreError
from eigenfaces.imaging.networks import is_known

DIMENSIONS = 128


class SFace:
    """The network, from its file. Picklable and thread-safe; nothing is loaded before the first use."""

    def __init__(self, file: bytes) -> None:
        # A gallery may come from anyone, and model readers are not made for hostile files.
        if not is_known("sface", file):
            raise StoreError("the gallery's copy of the SFace network is damaged")
        self.file = file
        self._local = threading.local()

    def embed(self, rgb: np.ndarray) -> np.ndarray:
        """float32 (n, 128) for uint8 (n, 112, 112, 3). A poor picture gives a shorter vector."""
        vectors = np.empty((len(rgb), DIMENSIONS), np.float32)
        for vector, face in zip(vectors, rgb, strict=True):
            if not hasattr(self._local, "net"):
                extras.require("photos", "the deep method")
                import cv2

                self._local.net = cv2.dnn.readNetFromONNX(np.frombuffer(self.file, np.uint8))
            self._local.net.setInput(np.ascontiguousarray(face.transpose(2, 0, 1)[None], np.float32), "data")
            vector[:] = self._local.net.forward()
        return vectors

    def __reduce__(self) -> tuple[Any, ...]:
        return SFace, (self.file,)
