"""`cv2.face.StandardCollector`: every distance of one prediction."""

from operator import itemgetter
from typing import Self

from eigenfaces.opencv.model import NO_THRESHOLD


class StandardCollector:
    """Filled by `predict_collect` with the (label, distance) of each training image under the threshold."""

    def __init__(self, threshold: float = NO_THRESHOLD) -> None:
        self._threshold = threshold
        self._results: list[tuple[int, float]] = []

    @classmethod
    def create(cls, threshold: float = NO_THRESHOLD) -> Self:
        return cls(threshold)

    def fill(self, labels: list[int], distances: list[float]) -> None:
        self._results = [pair for pair in zip(labels, distances, strict=True) if pair[1] < self._threshold]

    def getResults(self, sorted: bool = False) -> tuple[tuple[int, float], ...]:
        results = self._results.copy()
        if sorted:
            results.sort(key=itemgetter(1))
        return tuple(results)

    def getMinLabel(self) -> int:
        return self._nearest()[0]

    def getMinDist(self) -> float:
        return self._nearest()[1]

    def _nearest(self) -> tuple[int, float]:
        return min(self._results, key=itemgetter(1), default=(-1, NO_THRESHOLD))
