"""What can be watched: files, cameras, and frames that the caller brings."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from math import isfinite
from numbers import Real
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.imaging.decode import ImageLike, load_picture
from eigenfaces.imaging.video import LazyFrame, Video
from eigenfaces.imaging.video_cameras import Address, LocalCamera, NetworkCamera, is_address, printable
from eigenfaces.imaging.video_file import VideoFile
from eigenfaces.video.tracking import FRAMES_PER_SECOND

Named: TypeAlias = str | os.PathLike[str] | int | Address
Source: TypeAlias = Named | Iterable[Named] | Iterable[ImageLike | tuple[float, ImageLike]]


class GivenFrames(Video):
    """Frames, or (seconds, frame) pairs. Frames without times come at the rate at which all are searched."""

    name, fps = "<frames>", FRAMES_PER_SECOND

    def __init__(self, frames: Iterable[Any]) -> None:
        self._frames = frames

    def close(self) -> None:
        """The frames are the caller's to close."""

    def _lazy_frames(self) -> Iterator[LazyFrame]:
        previous = 0.0
        for index, item in enumerate(self._frames):
            name = f"<frame {index + 1}>"
            seconds, image = item if isinstance(item, tuple) and len(item) == 2 else (index / self.fps, item)
            if not (isinstance(seconds, Real) and isfinite(seconds) and float(seconds) >= previous):
                raise InputError(
                    f"{name}: its time must be {previous:g} seconds or more, not {seconds!r:.40}"
                )
            previous = float(seconds)
            yield previous, lambda image=image, name=name: load_picture(image, name).rgb()  # type: ignore[misc]


def split_source(source: Source) -> list[Named | GivenFrames]:
    """The videos that a source holds, in order and not yet opened."""
    if isinstance(source, str | os.PathLike | int | Address):
        return [source]
    is_one_picture = isinstance(source, np.ndarray) and (source.ndim < 3 or source.shape[2:] in ((3,), (4,)))
    if is_one_picture or isinstance(source, bytes) or not isinstance(source, Iterable):
        raise InputError(
            "a video is a file, a camera or an iterable of frames; for one picture use `identify`"
        )
    items: Iterator[Any] = iter(source)
    for first in items:
        if isinstance(first, str | os.PathLike | int | Address):
            return [first, *items]
        return [GivenFrames(chain([first], items))]
    return []


def open_video(source: Named | GivenFrames) -> Video:
    if isinstance(source, GivenFrames):
        return source
    if isinstance(source, Address):
        return NetworkCamera(source)
    if not isinstance(source, str | os.PathLike | int):
        raise InputError("give video files or frames, not both at once")
    name = str(source)
    if is_address(name):
        raise InputError(
            f"{printable(name)}: an address is opened only by `eigenfaces watch`, "
            "or as eigenfaces.video.sources.Address(url)"
        )
    camera = re.fullmatch(r"(?:/dev/video)?([0-9]{1,3})", name)
    return LocalCamera(int(camera[1])) if camera and not Path(name).is_file() else VideoFile(name)
