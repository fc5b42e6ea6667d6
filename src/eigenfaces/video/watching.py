"""Watching a video file or a camera from start to end, and writing a copy with boxes and names."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.imaging.annotate import Mark, annotate_frame
from eigenfaces.imaging.video import CODECS, Frame, Video, video_writer
from eigenfaces.outputs import writing
from eigenfaces.recognition.snapshot import Snapshot
from eigenfaces.runtime.progress import Progress
from eigenfaces.video.tracking import FRAMES_PER_SECOND
from eigenfaces.video.tracks import Track, tracks


def watch(
    current: Callable[[], Snapshot],
    source: str | os.PathLike[str] | int,
    annotate: Path | None,
    progress: Progress | None,
) -> Iterator[Track]:
    """The tracks as they end. Ctrl-C ends a camera's footage as the last frame ends a file's."""
    with ExitStack() as outputs:
        video = outputs.enter_context(Video(source))
        target = outputs.enter_context(writing(_video_name(annotate))) if annotate else None
        frames, original, found = (
            video.frames(FRAMES_PER_SECOND, colour=bool(target and video.is_live)),
            source,
            [],
        )
        with ExitStack() as watching:
            if video.is_live:
                watching.enter_context(suppress(KeyboardInterrupt))
                if target:
                    # Names are known only when a track ends, so record first and mark afterwards.
                    original = target.with_name(f"unmarked-{target.name}")
                    frames = _recorded(
                        frames, watching.enter_context(video_writer(original, FRAMES_PER_SECOND))
                    )
            elif progress:
                frames = _reported(frames, progress, "Watching", video.duration)
            for track in tracks(current, frames, video.name, video.is_live):
                found += [track] if target else []
                yield track
        if target:
            _write_marked(original, target, found, progress)


def _video_name(path: Path) -> Path:
    if path.suffix.lower() not in CODECS:
        raise InputError(f"{path}: a video's name must end in one of {', '.join(CODECS)}")
    return path


def _recorded(frames: Iterable[Frame], write: Callable[[np.ndarray], None]) -> Iterator[Frame]:
    written = 0
    for frame in frames:
        # Repeating a frame after a delay keeps the recording's clock with the tracks'.
        while written <= round(frame.seconds * FRAMES_PER_SECOND):
            write(frame.pixels)
            written += 1
        yield frame


def _reported(frames: Iterable[Frame], progress: Progress, stage: str, duration: float) -> Iterator[Frame]:
    for frame in frames:
        progress(f"{stage} (seconds)", int(frame.seconds), int(duration))
        yield frame


def _write_marked(
    source: str | os.PathLike[str] | int, target: Path, found: Sequence[Track], progress: Progress | None
) -> None:
    paths = [(track, np.array([[seconds, *box] for seconds, box in track.boxes]).T) for track in found]
    with Video(source) as video, video_writer(target, video.fps) as write:
        frames = video.frames(colour=True)
        for seconds, rgb in _reported(frames, progress, "Writing", video.duration) if progress else frames:
            marks = [
                Mark(
                    [round(np.interp(seconds, times, side)) for side in sides],
                    track.name or "unknown",
                    track.outcome,
                )
                for track, (times, *sides) in paths
                if times[0] - 0.01 <= seconds < times[-1] + 0.9 / FRAMES_PER_SECOND
            ]
            write(annotate_frame(rgb, marks) if marks else rgb)
