"""SFace (Zhong et al., 2021), the network that turns an aligned face into 128 numbers."""

from typing import Any

import numpy as np

from eigenfaces.errors import StoreError
from eigenfaces.imaging.networks import is_known
from eigenfaces.imaging.openvino_runner import OpenVINORunner
from eigenfaces.imaging.runner import OpenCVRunner, Runner, fixed_pattern

DIMENSIONS = 128

# There is only one known file, so all the galleries of a process can share the loaded network.
_SHARED: dict[str, Runner] = {}
# The start of the vector that OpenCV gives for `fixed_pattern`.
_KNOWN_ANSWER = (0.041, 0.264, -0.132, 0.068, 0.453, 0.245, 0.057, -0.537, 0.148, -0.136)


class SFace:
    """The network, from its file. Picklable and thread-safe; nothing is loaded before the first use."""

    def __init__(self, file: bytes) -> None:
        # A gallery may come from anyone, and model readers are not made for hostile files.
        if not is_known("sface", file):
            raise StoreError("the gallery's copy of the SFace network is damaged")
        self.file = file
        self._run = _SHARED.setdefault("runner", _runner(file))

    def embed(self, rgb: np.ndarray) -> np.ndarray:
        """float32 (n, 128) for uint8 (n, 112, 112, 3). A poor picture gives a shorter vector."""
        vectors = np.empty((len(rgb), DIMENSIONS), np.float32)
        for vector, face in zip(vectors, rgb, strict=True):
            vector[:] = self._run(face)[0]
        return vectors

    def __reduce__(self) -> tuple[Any, ...]:
        return SFace, (self.file,)


def _runner(file: bytes) -> Runner:
    return OpenVINORunner(file, ["fc1"], OpenCVRunner(file, "data", ["fc1"]), _is_right, may_round=True)


def _is_right(run: Runner) -> bool:
    return np.allclose(run(fixed_pattern(112))[0][0, : len(_KNOWN_ANSWER)], _KNOWN_ANSWER, atol=0.05)
