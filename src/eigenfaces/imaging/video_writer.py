"""Writing frames to a silent video file, each at its own time."""

from fractions import Fraction
from pathlib import Path

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.imaging.video import Frame
from eigenfaces.imaging.video_decoding import pyav

SUFFIXES = (".mp4", ".mov", ".mkv", ".avi")
_TICK = Fraction(1, 60_000)
# FFmpeg's number for the BT.601 colour matrix, which its conversion from RGB uses.
_BT601 = 6


def check_video_name(path: Path) -> Path:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: a video's name must end in one of {', '.join(SUFFIXES)}")
    return path


class VideoWriter:
    """H.264, or MPEG-4 in an AVI file or where FFmpeg was built without x264. A failure raises OSError."""

    def __init__(self, path: Path, fps: float) -> None:
        self._av, self._rate = pyav(), Fraction(fps).limit_denominator(1001)
        self._is_avi = path.suffix.lower() == ".avi"
        # AVI stores no times, only a slot for each frame at one rate.
        self._tick = Fraction(1 / fps).limit_denominator(60_000) if self._is_avi else _TICK
        self._container = self._av.open(f"file:{path}", "w")
        self._last_tick = -1

    def __enter__(self) -> "VideoWriter":
        return self

    def __exit__(self, *exception: object) -> None:
        with self._container:
            for stream in self._container.streams:
                self._container.mux(stream.encode(None))

    def write(self, frame: Frame) -> None:
        if not self._container.streams:
            self._add_stream(frame.pixels)
            # Players count from the first frame, so a late one is also shown from the start.
            if frame.seconds > 1 / self._rate:
                self.write(frame._replace(seconds=0))
            else:
                frame = frame._replace(seconds=0)
        tick = round(frame.seconds / self._tick)
        if tick > self._last_tick:
            picture = self._av.VideoFrame.from_ndarray(_even_sided(frame.pixels), "rgb24")
            picture.pts, picture.time_base, self._last_tick = tick, self._tick, tick
            self._container.mux(self._container.streams[0].encode(picture))

    def _add_stream(self, pixels: np.ndarray) -> None:
        if self._is_avi or "libx264" not in self._av.codecs_available:
            stream = self._container.add_stream("mpeg4", self._rate, {"qmin": "3", "qmax": "3"})
        else:
            # Without reordered frames, the file's length comes out right at a variable rate too.
            options = {"preset": "veryfast", "crf": "20", "bf": "0"}
            stream = self._container.add_stream("libx264", self._rate, options)
        encoder = stream.codec_context
        encoder.height, encoder.width = _even_sided(pixels).shape[:2]
        encoder.pix_fmt, encoder.colorspace = "yuv420p", _BT601
        stream.time_base = encoder.time_base = self._tick


def _even_sided(pixels: np.ndarray) -> np.ndarray:
    """Colour is stored for squares of two by two pixels."""
    height, width = pixels.shape[:2]
    return np.pad(pixels, ((0, height % 2), (0, width % 2), (0, 0)), "edge")
