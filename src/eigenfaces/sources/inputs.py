"""Whatever the user hands over, as one list of pictures that are still to be decoded."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from io import IOBase
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from eigenfaces.imaging.decode import ImageLike
from eigenfaces.imaging.video import is_clip
from eigenfaces.sources.collect import collect
from eigenfaces.sources.file_names import labels_from
from eigenfaces.sources.naming import NamesFrom

Images: TypeAlias = ImageLike | Iterable[ImageLike]


class Failure(NamedTuple):
    file: str
    message: str  # names the file and the cause


class Input(NamedTuple):
    image: ImageLike
    file: str  # what messages call it: its path if it has one
    label: str | None = None
    problem: str | None = None  # why it could not even be listed


@dataclass
class Inputs:
    pictures: list[Input] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # files that are not pictures


def file_of(image: ImageLike) -> str | None:
    """The path or name that a picture came with."""
    if isinstance(image, str | os.PathLike):
        return os.fspath(image)
    return os.fsdecode(getattr(image, "filename", None) or getattr(image, "name", None) or "") or None


def gather(images: Images, names_from: NamesFrom | None = None) -> Inputs:
    """List one picture, a stack or any sequence of them. Paths may also be folders, lists and clips."""
    inputs = Inputs()
    for kind, run in groupby(_each(images), key=_kind):
        if kind == "clip":
            inputs.pictures += [
                Input(Path(clip), str(clip), labels_from([Path(clip).stem])[0]) for clip in run
            ]
        elif kind == "path":
            listing = collect(run, names_from)
            inputs.pictures += [Input(entry.path, str(entry.path), entry.label) for entry in listing.entries]
            inputs.failures += [Failure(str(path), message) for path, message in listing.failures]
            inputs.skipped += map(str, listing.skipped)
        else:
            for image in run:
                inputs.pictures.append(_unlisted(image, len(inputs.pictures)))
    return inputs


def in_order(images: Images) -> list[Input]:
    """Like `gather` without the labels, and with each failure in its source's place."""
    ordered: list[Input] = []
    for image in _each(images):
        if (kind := _kind(image)) == "clip":
            ordered.append(Input(image, str(image), problem=f"{image}: is a video; use `eigenfaces watch`"))
        elif kind == "path":
            inputs = gather(image)
            ordered += [Input(file, file, problem=message) for file, message in inputs.failures]
            ordered += inputs.pictures
        else:
            ordered.append(_unlisted(image, len(ordered)))
    return ordered


def _kind(image: ImageLike) -> str:
    return "clip" if is_clip(image) else "path" if isinstance(image, str | os.PathLike) else "memory"


def _unlisted(image: ImageLike, index: int) -> Input:
    return Input(image, file_of(image) or f"<picture {index + 1}>")


def _each(images: Any) -> Iterable[Any]:
    if isinstance(images, np.ndarray) and images.dtype.kind not in "OU":
        is_stack = images.ndim == 4 or (images.ndim == 3 and images.shape[2] > 4)
        return images if is_stack else [images]
    is_one = isinstance(images, str | bytes | bytearray | memoryview | IOBase)
    return images if isinstance(images, Iterable) and not is_one else [images]
