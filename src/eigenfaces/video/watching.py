"""Watching files, a camera or frames from start to end."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from eigenfaces.errors import InputError
from eigenfaces.imaging.video import Frame, Video
from eigenfaces.imaging.video_file import VideoFile
from eigenfaces.imaging.video_writer import VideoWriter, check_video_name
from eigenfaces.outputs import writing
from eigenfaces.recognition.snapshot import Snapshot
from eigenfaces.runtime.progress import Progress
from eigenfaces.video.marking import marked
from eigenfaces.video.sources import GivenFrames, Source, open_video, split_source
from eigenfaces.video.tracking import FRAMES_PER_SECOND
from eigenfaces.video.tracks import Track, tracks


def watch(
    current: Callable[[], Snapshot], source: Source, annotate: Path | None, progress: Progress | None
) -> Iterator[Track]:
    """The tracks as they end. A video that cannot be read is reported after the others have been watched."""
    sources, errors = split_source(source), []
    if annotate and len(sources) > 1:
        raise InputError(f"{annotate}: a marked copy is of one video, but {len(sources)} were given")
    for each in sources:
        try:
            with open_video(each) as video:
                if annotate:
                    yield from _watch_and_mark(current, video, check_video_name(annotate), progress)
                else:
                    yield from _watch(current, video, video.frames(FRAMES_PER_SECOND), progress)
        except InputError as error:
            errors.append(error)
    if errors:
        raise InputError("; ".join(dict.fromkeys(map(str, errors)))) if errors[1:] else errors[0]


def _watch(
    current: Callable[[], Snapshot], video: Video, frames: Iterable[Frame], progress: Progress | None
) -> Iterator[Track]:
    if video.is_camera:
        # Ctrl-C ends a camera's footage as the last frame ends a file's. Reading ahead would delay answers.
        with suppress(KeyboardInterrupt):
            yield from tracks(current, frames, video.name, read_ahead=False)
    else:
        file = None if isinstance(video, GivenFrames) else video.name
        yield from tracks(current, _reported(frames, video, "Watching", progress), file)


def _watch_and_mark(
    current: Callable[[], Snapshot], video: Video, path: Path, progress: Progress | None
) -> Iterator[Track]:
    """Names are known only when tracks end, so the video is read twice. What is not a file is recorded."""
    found: list[Track] = []
    failure = None
    with writing(path) as target:
        original = (
            Path(video.name) if isinstance(video, VideoFile) else target.with_name(f"{target.name}.mkv")
        )
        with ExitStack() as recording:
            frames = video.frames(FRAMES_PER_SECOND)
            if not isinstance(video, VideoFile):
                frames = _recorded(frames, recording.enter_context(VideoWriter(original, FRAMES_PER_SECOND)))
            try:
                for track in _watch(current, video, frames, progress):
                    found.append(track)
                    yield track
            except InputError as error:
                # What a camera saw before it stopped cannot be had again, so that copy is still written.
                if not (video.is_camera and found):
                    raise
                failure = error
        if not original.exists():
            raise InputError(f"{video.name}: gave no frame, so {path} was not written")
        with VideoFile(original) as again, VideoWriter(target, again.fps) as writer:
            for frame in marked(_reported(again.frames(), again, "Writing", progress), found):
                writer.write(frame)
    if failure:
        raise failure


def _recorded(frames: Iterable[Frame], writer: VideoWriter) -> Iterator[Frame]:
    for frame in frames:
        writer.write(frame)
        yield frame


def _reported(
    frames: Iterable[Frame], video: Video, stage: str, progress: Progress | None
) -> Iterator[Frame]:
    for frame in frames:
        if progress and video.duration:
            progress(f"{stage} (seconds)", int(frame.seconds), int(video.duration))
        yield frame
