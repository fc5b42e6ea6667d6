"""Cameras: one of this machine's, or one on the network."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

from eigenfaces import extras
from eigenfaces.errors import InputError
from eigenfaces.imaging.video import LazyFrame, Video, check_frame_size, plausible_fps
from eigenfaces.imaging.video_decoding import CONTAINERS, DecodedVideo, open_container, pyav

# Seconds that a network camera may take to start, or stay silent.
TIMEOUT = 15.0
_NETWORK_OPTIONS = {
    "format_whitelist": f"{CONTAINERS},mpjpeg,rtsp",
    "protocol_whitelist": "http,tcp",
    "analyzeduration": "1000000",  # in microseconds; the default delays the first frame by 5 s
}
_SCHEME_OPTIONS = {
    "rtsp": {"rtsp_transport": "tcp"},  # UDP loses packets, and firewalls block it
    "http": {"http_proxy": ""},  # the pictures and the password go to no third machine
}
# Motion JPEG has no clock, so a frame's time is its arrival. Frames of a burst are spread at this rate.
_FASTEST_FPS = 60
# A reader that is this many seconds behind the camera takes only two frames a second, until it catches up.
_MOST_DELAY = 10


class LocalCamera(Video):
    """Read by OpenCV, which numbers cameras alike on Linux, macOS and Windows."""

    is_camera = True

    def __init__(self, number: int) -> None:
        extras.require("photos", "a camera")
        import cv2

        self.name, self._capture = f"camera {number}", cv2.VideoCapture(number)
        if not self._capture.isOpened():
            raise InputError(f"{self.name}: cannot be opened: there is no such camera, or it is in use")
        self.fps = plausible_fps(self._capture.get(cv2.CAP_PROP_FPS))

    def close(self) -> None:
        self._capture.release()

    def _lazy_frames(self) -> Iterator[LazyFrame]:
        import cv2

        started = None
        while (frame := self._capture.read())[0]:
            started, bgr = monotonic() if started is None else started, frame[1]
            check_frame_size(bgr.shape[1], bgr.shape[0], self.name)
            yield monotonic() - started, partial(cv2.cvtColor, bgr, cv2.COLOR_BGR2RGB)
        raise InputError(f"{self.name}: the camera stopped")


class Address:
    """A network camera's rtsp:// or http:// address. It prints without its password.

    A plain string is never opened as an address, so a program that passes on its users' text reaches no host.
    """

    def __init__(self, url: str) -> None:
        scheme, _, rest = url.partition("://")
        self.scheme, self.url = scheme.lower(), f"{scheme.lower()}://{rest}"
        if self.scheme not in _SCHEME_OPTIONS:
            raise InputError(f"{self}: a camera's address must start with rtsp:// or http://")
        if not _host(url):
            raise InputError(
                f"{self}: is not a valid address; in a password, write / ? # @ as %2F %3F %23 %40"
            )

    def __repr__(self) -> str:
        return printable(self.url)


def is_address(text: str) -> bool:
    return re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", text) is not None


def printable(url: str) -> str:
    """The scheme and host alone. Cameras take passwords before the host, in the path and in the query."""
    return f"{url.partition('://')[0]}://{_host(url) or '…'}"


def _host(url: str) -> str | None:
    """The host and port, or None where they cannot be told from a password."""
    try:
        parts = urlsplit(url)
        _ = parts.port  # raises unless it is a number
    except ValueError:
        return None
    return None if "@" in parts.path + parts.query + parts.fragment else parts.netloc.rpartition("@")[2]


class NetworkCamera(DecodedVideo):
    """A stream that its sender ends is over. One that breaks or falls silent raises after its last frame."""

    is_camera = True

    def __init__(self, address: Address) -> None:
        av, container, options = pyav(), None, _NETWORK_OPTIONS | _SCHEME_OPTIONS[address.scheme]
        self._failure: str | None = None
        self._waiting_since = monotonic()
        try:
            container = open_container(address.url, options, TIMEOUT)
        except av.FFmpegError as error:
            self._note_end(error.strerror)
        # Raised out here, so that no traceback shows PyAV's error, which holds the password.
        if container is None:
            raise InputError(f"{address}: cannot be opened: {self._failure}")
        with ExitStack() as opened:
            super().__init__(opened.enter_context(container), str(address))
            opened.pop_all()

    def _packets(self) -> Iterator[Any]:
        try:
            self._waiting_since = monotonic()
            for packet in super()._packets():
                if packet.size:
                    yield packet
                    self._waiting_since = monotonic()
            self._note_end(None)
        except pyav().FFmpegError as error:
            # A stream of no stated length ends when its sender hangs up, which FFmpeg calls an error.
            self._note_end(error.strerror if self.duration or isinstance(error, ConnectionError) else None)

    def _note_end(self, cause: str | None) -> None:
        # FFmpeg reports a time-out in several ways, one of them as the stream's end.
        is_late = monotonic() - self._waiting_since >= TIMEOUT
        self._failure = f"no answer for {TIMEOUT:g} s" if is_late else cause

    def _lazy_frames(self) -> Iterator[LazyFrame]:
        has_clock = self._container.format.name not in ("mpjpeg", "mjpeg", "h264", "hevc")
        started, given = monotonic(), 0.0
        for index, (stamp, pixels) in enumerate(super()._lazy_frames()):
            elapsed = monotonic() - started
            seconds = stamp if has_clock else max(elapsed, index / _FASTEST_FPS)
            if elapsed - seconds < _MOST_DELAY or seconds >= given + 0.5:
                given = seconds
                yield seconds, pixels
        if self._failure or not self._decoded_count:
            raise InputError(f"{self.name}: the camera stopped: {self._failure or 'it sent no frame'}")
