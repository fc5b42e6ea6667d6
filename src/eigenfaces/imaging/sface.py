"""SFace (Zhong et al., 2021), the network that turns an aligned face into 128 numbers."""

import threading
from typing import Any

import numpy as np

from eigenfaces.errors import StoreError
from eigenfaces.imaging import openvino_runner
from eigenfaces.imaging.networks import is_known
from eigenfaces.imaging.runner import OpenCVRunner, Runner

DIMENSIONS = 128

_LOADING = threading.Lock()
_RUNNER: list[Runner] = []


class SFace:
    """The network, from its file. Picklable and thread-safe; nothing is loaded before the first use."""

    def __init__(self, file: bytes) -> None:
        # A gallery may come from anyone, and model readers are not made for hostile files.
        if not is_known("sface", file):
            raise StoreError("the gallery's copy of the SFace network is damaged")
        self.file = file

    def embed(self, rgb: np.ndarray) -> np.ndarray:
        """float32 (n, 128) for uint8 (n, 112, 112, 3). A poor picture gives a shorter vector."""
        vectors = np.empty((len(rgb), DIMENSIONS), np.float32)
        for vector, face in zip(vectors, rgb, strict=True):
            with _LOADING:
                run = _runner(self.file)
            vector[:] = run(np.ascontiguousarray(face.transpose(2, 0, 1)[None], np.float32))[0]
        return vectors

    def __reduce__(self) -> tuple[Any, ...]:
        return SFace, (self.file,)


def _runner(file: bytes) -> Runner:
    """There is only one known file, so every gallery of a process shares one runner."""
    if not _RUNNER:
        _RUNNER.append(
            openvino_runner.OpenVINORunner(file, ["fc1"], any_size=False, may_round=True)
            if openvino_runner.is_available()
            else OpenCVRunner(file, "data", ["fc1"])
        )
    return _RUNNER[0]
