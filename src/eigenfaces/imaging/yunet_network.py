"""The YuNet network (Wu, Peng and Yu, 2023): from a grey view to boxes, landmarks and scores."""

from collections import Counter

import numpy as np

from eigenfaces.errors import StoreError
from eigenfaces.imaging.detection import Detection, in_picture
from eigenfaces.imaging.networks import is_known
from eigenfaces.imaging.openvino_runner import OpenVINORunner
from eigenfaces.imaging.runner import OpenCVRunner, Runner, fixed_pattern

_STRIDES = (8, 16, 32)
_OUTPUTS = [f"{kind}_{stride}" for stride in _STRIDES for kind in ("cls", "obj", "bbox", "kps")]
CANDIDATE = 0.4
# Loading OpenVINO takes about as long as it saves on this many pixels; each run saves some pixels' worth too.
_WORTH_OPENVINO, _PIXELS_A_RUN = 1_500_000, 20_000
# On a small view, allowing any shape costs as much as the network. So common ones get a copy of their own.
_SMALL_VIEW, _COMMON_RUNS, _MOST_SHAPES = 160_000, 50, 4
# The two runtimes differ in the last digits. Rounded to this share of a pixel, they cut the same crop.
_PRECISION = 1 / 8


class YuNetNetwork:
    """The network for views of about one size, since changing the size can take longer than a run.

    It moves to OpenVINO once there has been enough work to repay loading that.
    """

    def __init__(self, file: bytes) -> None:
        # A gallery may come from anyone, and model readers are not made for hostile files.
        if not is_known("yunet", file):
            raise StoreError("the gallery's copy of the face detector is damaged")
        self._file, self._opencv = file, OpenCVRunner(file, "input", _OUTPUTS)
        self._any_shape = self._on_openvino((-1, -1))
        self._by_shape: dict[tuple[int, int], Runner] = {}
        self._runs, self._work = Counter[tuple[int, int]](), 0

    def detect(self, grey: np.ndarray, back: np.ndarray, lowest_score: float = CANDIDATE) -> list[Detection]:
        """The view's faces, the surest first. `back` (2, 3) takes the view to the picture.

        `lowest_score` holds for the finest grid, which sees the smallest faces.
        """
        rows, faces = self._cells(grey, lowest_score), []
        while len(rows):
            best = rows[surest := rows[:, 14].argmax()]
            offsets = rows[:, :2] + rows[:, 2:4] / 2 - best[:2] - best[2:4] / 2
            same_face = (np.abs(offsets) <= 0.4 * best[2:4]).all(axis=1)
            same_face[surest] = True  # even if its box has overflowed, or this would never end
            # Averaging over the cells that saw a face steadies its box and landmarks.
            weights = rows[same_face, 14] ** 8
            mean = np.rint(weights @ rows[same_face, :14] / (weights.sum() * _PRECISION)) * _PRECISION
            faces.append(in_picture(mean[:4], mean[4:].reshape(5, 2), best[14], back))
            rows = rows[~same_face]
        return faces

    def _cells(self, grey: np.ndarray, lowest_score: float) -> np.ndarray:
        """Box, landmarks and score (n, 15) from every cell of the three grids that may hold a face."""
        height, width = (side + -side % _STRIDES[-1] for side in grey.shape)
        padded = np.zeros((height, width), np.uint8)
        padded[: grey.shape[0], : grey.shape[1]] = grey
        outputs, found = self._runner((height, width))(padded), [np.empty((0, 15))]
        for index, stride in enumerate(_STRIDES):
            face, present, boxes, points = (output[0] for output in outputs[4 * index : 4 * index + 4])
            squared_scores = (face * present).ravel()
            lowest = lowest_score if stride == _STRIDES[0] else CANDIDATE
            if len(cells := np.flatnonzero(squared_scores > lowest**2)):
                corners = np.column_stack(np.divmod(cells, width // stride)[::-1])
                sides = np.exp(boxes[cells, 2:])
                places = [corners + boxes[cells, :2] - sides / 2, sides, points[cells] + np.tile(corners, 5)]
                found.append(np.column_stack([np.hstack(places) * stride, np.sqrt(squared_scores[cells])]))
        return np.concatenate(found)

    def _runner(self, shape: tuple[int, int]) -> Runner:
        self._runs[shape] += 1
        if self._work < _WORTH_OPENVINO:
            self._work += shape[0] * shape[1] + _PIXELS_A_RUN
            return self._opencv
        is_common = self._runs[shape] >= _COMMON_RUNS and shape[0] * shape[1] <= _SMALL_VIEW
        if is_common and shape not in self._by_shape and len(self._by_shape) < _MOST_SHAPES:
            self._by_shape[shape] = self._on_openvino(shape)
        return self._by_shape.get(shape, self._any_shape)

    def _on_openvino(self, shape: tuple[int, int]) -> Runner:
        pattern = np.resize(fixed_pattern(64), [64 if side < 0 else side for side in shape])

        def agrees_with_opencv(run: Runner) -> bool:
            pairs = zip(run(pattern), self._opencv(pattern), strict=True)
            return all(np.allclose(ours, theirs, atol=1e-3) for ours, theirs in pairs)

        return OpenVINORunner(self._file, _OUTPUTS, self._opencv, agrees_with_opencv, grey=shape)
