"""Running an ONNX network on OpenCV, and what every runtime shares."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

from eigenfaces import extras
from eigenfaces.runtime.parallel import usable_cores

Item = TypeVar("Item")

# OpenCV swaps its own module while it is imported, so a second thread could get half of it.
IMPORTING_OPENCV = threading.Lock()


# From a uint8 image, RGB (h, w, 3) or grey (h, w), to the network's outputs.
Runner: TypeAlias = Callable[[np.ndarray], Sequence[np.ndarray]]


class Pool(Generic[Item]):
    """Lends objects that only one thread may use at a time, up to one for each core.

    They outlive the threads, being slow to make.
    """

    def __init__(self, make: Callable[[], Item]) -> None:
        self._make = make
        self._free: list[Item] = []
        self._slots = threading.Semaphore(usable_cores())

    @contextmanager
    def borrowed(self) -> Iterator[Item]:
        with self._slots:
            try:
                item = self._free.pop()
            except IndexError:
                item = self._make()
            try:
                yield item
            finally:
                self._free.append(item)


def as_blob(image: np.ndarray) -> np.ndarray:
    """A network's usual input: float32 (1, 3, h, w)."""
    blob = np.empty((1, 3, *image.shape[:2]), np.float32)
    blob[:] = image if image.ndim == 2 else image.transpose(2, 0, 1)
    return blob


class OpenCVRunner:
    """A thread-safe Runner, which loads nothing before its first use."""

    def __init__(self, file: bytes, input_name: str, output_names: Sequence[str]) -> None:
        self._file, self._input_name, self._output_names = file, input_name, output_names
        self._nets = Pool(self._load)

    def __call__(self, image: np.ndarray) -> Sequence[np.ndarray]:
        with self._nets.borrowed() as net:
            net.setInput(as_blob(image), self._input_name)
            return [output.copy() for output in net.forward(self._output_names)]

    def _load(self) -> Any:
        extras.require("photos", "running a pretrained network")
        with IMPORTING_OPENCV:
            import cv2

        return cv2.dnn.readNetFromONNX(np.frombuffer(self._file, np.uint8))


def fixed_pattern(side: int) -> np.ndarray:
    """A fixed grey image, on which two runners can be compared."""
    rows, columns = np.indices((side, side))
    return ((rows * columns // 8 + 3 * rows) % 256).astype(np.uint8)
