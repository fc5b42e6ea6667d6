"""Running an ONNX network with one input, on OpenCV or, with the `fast` extra, on OpenVINO."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Generic, Protocol, TypeVar

import numpy as np

from eigenfaces import extras

Item = TypeVar("Item")

# OpenCV swaps its own module while it is imported, so a second thread could get half of it.
IMPORTING_OPENCV = threading.Lock()


class Runner(Protocol):
    """Takes float32 (1, 3, h, w) and gives the network's outputs. Safe to call from several threads."""

    def __call__(self, blob: np.ndarray) -> Sequence[np.ndarray]: ...


class Pool(Generic[Item]):
    """Lends objects that only one thread may use at a time. They outlive the threads, being slow to make."""

    def __init__(self, make: Callable[[], Item]) -> None:
        self._make = make
        self._free: list[Item] = []

    @contextmanager
    def borrowed(self) -> Iterator[Item]:
        try:
            item = self._free.pop()
        except IndexError:
            item = self._make()
        try:
            yield item
        finally:
            self._free.append(item)


class OpenCVRunner:
    def __init__(self, file: bytes, input_name: str, output_names: Sequence[str]) -> None:
        extras.require("photos", "running a pretrained network")
        with IMPORTING_OPENCV:
            import cv2

        self._nets = Pool(lambda: cv2.dnn.readNetFromONNX(np.frombuffer(file, np.uint8)))
        self._input_name, self._output_names = input_name, output_names

    def __call__(self, blob: np.ndarray) -> Sequence[np.ndarray]:
        with self._nets.borrowed() as net:
            net.setInput(blob, self._input_name)
            return [output.copy() for output in net.forward(self._output_names)]
