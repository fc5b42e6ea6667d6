"""What every source of video provides: upright frames with their times."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import NamedTuple, Self

import numpy as np

from eigenfaces.errors import LimitError

_SUFFIXES = (
    *(".3g2", ".3gp", ".f4v", ".m4v", ".mov", ".mp4", ".qt", ".mkv", ".webm", ".ogm", ".ogv"),
    *(".m2t", ".m2ts", ".m2v", ".mod", ".mpeg", ".mpg", ".mts", ".tod", ".ts", ".vob"),
    *(".asf", ".avi", ".dav", ".divx", ".dv", ".flv", ".mxf", ".wmv", ".wtv"),
    *(".264", ".265", ".h264", ".h265", ".hevc", ".mjpeg", ".mjpg", ".y4m"),
)
MAX_FRAME_PIXELS = 8192 * 4352
# Assumed for a source that states no rate, or an impossible one.
_USUAL_FPS = 30.0


class Frame(NamedTuple):
    seconds: float
    pixels: np.ndarray  # uint8 RGB (h, w, 3)


# A frame's time, and a function that gives its pixels. Most frames are passed over, and never converted.
LazyFrame = tuple[float, Callable[[], np.ndarray]]


class Video(ABC):
    """A file, a camera or the caller's frames. It is read once."""

    name: str  # safe to print
    fps = _USUAL_FPS
    duration = 0.0  # in seconds; 0 if unknown
    is_camera = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _lazy_frames(self) -> Iterator[LazyFrame]:
        """Every frame, in order of time."""

    def frames(self, per_second: float | None = None) -> Iterator[Frame]:
        """All frames, or about `per_second` of them. A source that ends early raises after its last."""
        taken = None
        for index, (seconds, pixels) in enumerate(self._lazy_frames()):
            # A frame that comes a little early counts, or a source at this very rate would lose some.
            slot = math.floor(seconds * per_second + 0.1) if per_second else index
            if slot != taken:
                taken = slot
                yield Frame(seconds, pixels())


def is_clip(source: object) -> bool:
    """Whether this is a path with a video's suffix."""
    return isinstance(source, str | os.PathLike) and os.fspath(source).lower().endswith(_SUFFIXES)


def plausible_fps(stated: float | None) -> float:
    return float(stated) if stated and 0 < stated < 1000 else _USUAL_FPS


def check_frame_size(width: int, height: int, name: str) -> None:
    if width * height > MAX_FRAME_PIXELS:
        raise LimitError(f"{name}: frames of {width}x{height} are past the limit of 8K video")
