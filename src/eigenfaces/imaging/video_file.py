"""Reading a video file, and noticing when it is cut off or damaged."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from eigenfaces.errors import InputError
from eigenfaces.gallery_locks import not_a_gallery
from eigenfaces.imaging.formats import SUFFIXES
from eigenfaces.imaging.video import LazyFrame
from eigenfaces.imaging.video_decoding import CONTAINERS, DecodedVideo, open_container, pyav

# FFmpeg reads through our open file, and may itself open nothing: no address, and no other file.
_OPTIONS = {"format_whitelist": CONTAINERS, "protocol_whitelist": "none"}
# A whole file's packets may stop this many seconds, and one frame, short of its stated end.
_SLACK = 0.2
# Recordings off the air have a few bad packets. More than this share is reported.
_MOST_UNDECODABLE = 0.05
# An AVI file that was written to a pipe states this many frames.
_AVI_UNKNOWN_COUNT = 2**30


class VideoFile(DecodedVideo):
    def __init__(self, path: str | os.PathLike[str]) -> None:
        av, name, path = pyav(), os.fspath(path), Path(path)
        if not path.is_file():
            cause = "is a folder; name the videos in it" if path.is_dir() else "there is no such video file"
            raise InputError(f"{name}: {cause}")
        if path.suffix.lower() in SUFFIXES - {".gif"}:
            raise InputError(f"{name}: is a picture, not a video; use `eigenfaces identify`")
        with ExitStack() as opened:
            opened.enter_context(not_a_gallery(path))
            try:
                file = opened.enter_context(path.open("rb"))
                container = opened.enter_context(open_container(file, _OPTIONS))
            except PermissionError as error:
                raise InputError(f"{name}: cannot be read: {error.strerror}") from error
            except (av.FFmpegError, OSError) as error:
                raise InputError(f"{name}: cannot be opened: {_why_not(path)}") from error
            super().__init__(container, name)
            self._opened = opened.pop_all()
        self._stated_end = self._end_in_header()
        self._reached, self._packet_count, self._ends_inside_packet = 0.0, 0, False

    def close(self) -> None:
        self._opened.close()

    def _packets(self) -> Iterator[Any]:
        # All streams are read, because the stated length may be that of the sound.
        try:
            for packet in self._container.demux():
                if not packet.size:
                    continue
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is not None:
                    end = float((stamp + (packet.duration or 0)) * packet.time_base)
                    self._reached = max(self._reached, end)
                self._ends_inside_packet = packet.is_corrupt
                if packet.stream is self._stream:
                    self._packet_count += 1
                    yield packet
        except (pyav().FFmpegError, OSError):
            self._ends_inside_packet = True

    def _lazy_frames(self) -> Iterator[LazyFrame]:
        last, longest_frame = 0.0, 0.0
        for seconds, pixels in super()._lazy_frames():
            last, longest_frame = seconds, max(longest_frame, seconds - last)
            yield seconds, pixels
        if not self._decoded_count:
            raise InputError(f"{self.name}: holds no readable frame")
        if self._is_cut_off(longest_frame):
            of = f" of {self._stated_end:.1f} s" if self._stated_end > last + _SLACK else ""
            raise InputError(f"{self.name}: is cut off at {last:.1f} s{of}")
        if self._undecodable_count > max(1, _MOST_UNDECODABLE * self._packet_count):
            raise InputError(
                f"{self.name}: is damaged: {self._undecodable_count} of its {self._packet_count} frames "
                "cannot be read"
            )

    def _end_in_header(self) -> float:
        """When the file says that it ends, or 0 where FFmpeg only estimates that from its size."""
        stream, kind = self._stream, self._kind
        if kind == "avi" and stream.frames < _AVI_UNKNOWN_COUNT:
            return float(stream.frames * stream.time_base)
        if kind == "mov":
            return float((stream.duration or 0) * stream.time_base)
        # These state one length for all streams. An estimate would have given the stream a length too.
        return self.duration if kind in ("matroska", "flv") and not stream.duration else 0

    def _is_cut_off(self, longest_frame: float) -> bool:
        if self._kind in ("mpeg", "mpegts"):  # A broadcast is recorded from anywhere to anywhere.
            return False
        if self._ends_inside_packet:
            return True
        # A lossless trim leaves frames out of the count, so a low count alone proves nothing.
        has_every_frame = 0 < self._stream.frames <= self._packet_count
        return not has_every_frame and self._reached + longest_frame + _SLACK < self._stated_end

    @property
    def _kind(self) -> str:
        return self._container.format.name.split(",")[0]


def _why_not(path: Path) -> str:
    with suppress(OSError), path.open("rb") as file:
        start = file.read(512)
        if not start:
            return "it is empty"
        if start[4:8] == b"ftyp":
            return "it is cut off or damaged, and its index of frames is missing"
        if b"\0" not in start:
            return "it is text, such as source code or a playlist, and not a video"
    return "it is not a video, or is a damaged one"
