"""Reading frames from a video file or a camera, and writing them."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple, Self

import numpy as np

from eigenfaces import extras
from eigenfaces.errors import InputError, LimitError, StoreError
from eigenfaces.imaging.formats import SUFFIXES

_SUFFIXES = (".3gp", ".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ogv", ".webm", ".wmv")
MAX_FRAME_PIXELS = 8192 * 4352
CODECS = {".avi": "MJPG", ".mkv": "mp4v", ".mov": "mp4v", ".mp4": "mp4v"}
_USUAL_FPS = 30.0


class Frame(NamedTuple):
    seconds: float
    pixels: np.ndarray  # uint8: (h, w) grey, or (h, w, 3) RGB


def is_clip(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and os.fspath(source).lower().endswith(_SUFFIXES)


class Video:
    """A video file, or a camera given by its number or as /dev/videoN. Never an address."""

    def __init__(self, source: str | os.PathLike[str] | int) -> None:
        cv2 = _opencv()
        self.name = str(source)
        camera = None if Path(self.name).is_file() else re.fullmatch(r"(?:/dev/video)?(\d{1,3})", self.name)
        self.is_live = camera is not None
        if Path(self.name).suffix.lower() in SUFFIXES - {".gif"}:  # FFmpeg would play it as one frame
            raise InputError(f"{self.name}: is a picture, not a video; use `eigenfaces identify`")
        if camera:
            self._capture = cv2.VideoCapture(int(camera[1]))
        elif Path(self.name).is_file():
            self._capture = cv2.VideoCapture(_location(Path(self.name)), cv2.CAP_FFMPEG)
        else:
            raise InputError(f"{self.name}: there is no such video file; a camera is a number such as 0")
        if not self._capture.isOpened():
            cause = "no such camera, or it is in use" if camera else "not a video, or a damaged one"
            raise InputError(f"{self.name}: cannot be opened: {cause}")
        width, height = (
            int(self._capture.get(side)) for side in (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT)
        )
        if width * height > MAX_FRAME_PIXELS:
            self._capture.release()
            raise LimitError(f"{self.name}: frames of {width}x{height} are past the limit of 8K video")
        fps = self._capture.get(cv2.CAP_PROP_FPS)
        self.fps: float = fps if 0 < fps < 1000 else _USUAL_FPS
        self.duration: float = 0 if camera else max(0, self._capture.get(cv2.CAP_PROP_FRAME_COUNT) / self.fps)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._capture.release()

    def frames(self, per_second: float | None = None, *, colour: bool = False) -> Iterator[Frame]:
        """Upright frames, about `per_second` of them. A file that ends early raises after its last."""
        cv2, started, due, seconds = _opencv(), monotonic(), 0.0, None
        for index in count():
            if not self._capture.grab():
                break
            stamp = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 or index / self.fps
            seconds = monotonic() - started if self.is_live else stamp
            if seconds >= due:
                due = seconds + 1 / per_second - 0.5 / self.fps if per_second else 0
                decoded, bgr = self._capture.retrieve()
                if decoded:
                    yield Frame(
                        seconds, cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB if colour else cv2.COLOR_BGR2GRAY)
                    )
        if seconds is None or self.is_live:
            raise InputError(
                f"{self.name}: {'the camera stopped' if self.is_live else 'holds no readable frame'}"
            )
        # The stated length is an estimate, and may be that of the sound.
        if seconds + 1 / self.fps < 0.8 * self.duration - 0.25:
            raise InputError(f"{self.name}: is cut off at {seconds:.1f} s of {self.duration:.1f} s")


@contextmanager
def video_writer(path: Path, fps: float) -> Iterator[Callable[[np.ndarray], None]]:
    """Gives a function that appends one RGB frame. There is no sound."""
    cv2, location, writer, written = _opencv(), _location(path), None, 0

    def write(rgb: np.ndarray) -> None:
        nonlocal writer, written
        if writer is None:
            codec = cv2.VideoWriter.fourcc(*CODECS[path.suffix.lower()])
            writer = cv2.VideoWriter(location, cv2.CAP_FFMPEG, codec, fps, rgb.shape[1::-1])
        writer.write(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))
        written += 1

    try:
        yield write
    finally:
        if writer is not None:
            writer.release()
    # OpenCV reports neither a missing encoder nor a full disk.
    if cv2.VideoCapture(location, cv2.CAP_FFMPEG).get(cv2.CAP_PROP_FRAME_COUNT) < max(1, written - 1):
        raise StoreError(f"{path.name}: the video could not be written; is the disk full?")


def _location(path: Path) -> str:
    # FFmpeg would take the start of a relative name such as "rtsp:a.mp4" for a protocol.
    location = str(path.absolute())
    try:
        location.encode()
    except UnicodeEncodeError:  # OpenCV would crash the process
        raise InputError(f"{path}: a video's path must be valid UTF-8; rename it or its folder") from None
    return location


def _opencv() -> Any:
    extras.require("photos", "video")
    # Their own messages would come before ours, and name no cause that a user can act on.
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    import cv2

    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_FATAL)
    return cv2
