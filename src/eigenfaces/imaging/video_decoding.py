"""Decoding a video with PyAV, as a player shows it: upright, with square pixels, and not interlaced."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, groupby
from typing import Any

import numpy as np

from eigenfaces import extras
from eigenfaces.errors import InputError
from eigenfaces.imaging.video import LazyFrame, Video, check_frame_size, plausible_fps

# FFmpeg's names for formats that hold their own frames. Playlists, which open other files, are left out.
CONTAINERS = (
    "asf,avi,dhav,dv,flv,gif,h264,hevc,m4v,matroska,mjpeg,mov,mpeg,mpegts,mpegvideo,mxf,ogg,wtv,yuv4mpegpipe"
)
# A clock that steps back by more seconds than this has started again, as where recordings were joined.
_RESTART = 1.0


def pyav() -> Any:
    extras.require("video", "video")
    import av

    return av


def open_container(source: Any, options: dict[str, str], timeout: float | None = None) -> Any:
    av = pyav()
    # Before version 19, PyAV refuses a file whose title is not UTF-8 unless it is told otherwise.
    lenient = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
    return av.open(source, "r", container_options=options, timeout=timeout, **lenient)


class DecodedVideo(Video):
    """The main video stream of an open PyAV container. `close` closes the container."""

    def __init__(self, container: Any, name: str) -> None:
        av = pyav()
        self.name, self._container = name, container
        self._stream = container.streams.best("video")
        if self._stream is None or self._stream.disposition & av.stream.Disposition.attached_pic:
            raise InputError(f"{name}: holds no video")
        self._decoder = self._stream.codec_context
        if self._decoder is None:
            raise InputError(f"{name}: its video is in a format that FFmpeg cannot decode")
        check_frame_size(self._decoder.width, self._decoder.height, name)
        self._decoder.thread_type = "AUTO"
        self.fps = plausible_fps(self._stream.guessed_rate)
        self.duration = (container.duration or 0) / av.time_base
        self._start = (container.start_time or 0) / av.time_base
        self._pixel_shape = float(self._stream.sample_aspect_ratio or 1)
        self._reformatter = av.video.reformatter.VideoReformatter()
        self._decoded_count = self._undecodable_count = 0

    def close(self) -> None:
        self._container.close()

    def _packets(self) -> Iterator[Any]:
        """The video's packets, still compressed."""
        return self._container.demux(self._stream)

    def _lazy_frames(self) -> Iterator[LazyFrame]:
        previous, offset, display = None, -self._start, np.eye(2)
        for frame in _deinterlaced(self._decoded()):
            if previous is None:
                display = _display_matrix(frame)
            expected = 0 if previous is None else previous + 1 / self.fps
            seconds = expected if frame.time is None else max(0, frame.time + offset)
            if previous is not None and seconds <= previous:
                if frame.time + offset < previous - _RESTART:
                    offset = expected - frame.time
                seconds = expected
            previous = seconds
            yield seconds, partial(self._pixels, frame, display)

    def _decoded(self) -> Iterator[Any]:
        """Passes over a packet that cannot be decoded, as players do."""
        av = pyav()
        # Decoding None gives the frames that the decoder still holds.
        for packet in chain((packet for packet in self._packets() if packet.size), [None]):
            try:
                frames = self._decoder.decode(packet)
            except av.FFmpegError:
                # A recording often starts between key frames, which is no damage.
                self._undecodable_count += self._decoded_count > 0
                continue
            for frame in frames:
                self._decoded_count += 1
                if self._stream.time_base:
                    frame.time_base = self._stream.time_base
                yield frame

    def _pixels(self, frame: Any, display: np.ndarray) -> np.ndarray:
        width = max(1, round(frame.width * self._pixel_shape))
        check_frame_size(width, frame.height, self.name)
        try:
            rgb = self._reformatter.reformat(frame, width, frame.height, "rgb24").to_ndarray()
        except pyav().FFmpegError as error:
            raise InputError(f"{self.name}: its colours cannot be converted: {error.strerror}") from error
        return _upright(rgb, display)


def _display_matrix(frame: Any) -> np.ndarray:
    """The matrix M that shows a stored point (x, y) at (x, y) M. Phones turn and mirror video with it."""
    stored = frame.side_data.get("DISPLAYMATRIX")
    return np.eye(2) if stored is None else np.frombuffer(bytes(stored), np.int32).reshape(3, 3)[:2, :2]


def _upright(rgb: np.ndarray, display: np.ndarray) -> np.ndarray:
    if abs(display[0, 1]) > abs(display[0, 0]):
        rgb, display = rgb.swapaxes(0, 1), display[::-1]
    across, down = (-1 if scale < 0 else 1 for scale in display.diagonal())
    return np.ascontiguousarray(rgb[::down, ::across])


def _deinterlaced(frames: Iterable[Any]) -> Iterator[Any]:
    """An interlaced frame holds two moments on alternate lines, which comb a moving face."""
    av = pyav()

    def kind(frame: Any) -> tuple[bool, int, int, str]:
        return frame.interlaced_frame, frame.width, frame.height, frame.format.name

    # A broadcast can change its kind of frame at any time, and a filter takes only one kind.
    for (is_interlaced, width, height, pixel_format), run in groupby(frames, kind):
        if not is_interlaced:
            yield from run
            continue
        first, graph = next(run), av.filter.Graph()
        source = graph.add_buffer(width=width, height=height, format=pixel_format, time_base=first.time_base)
        graph.link_nodes(source, graph.add("yadif"), graph.add("buffersink")).configure()
        for frame in chain([first], run, [None]):
            graph.push(frame)
            with suppress(av.BlockingIOError, av.EOFError):
                while True:
                    yield graph.pull()
