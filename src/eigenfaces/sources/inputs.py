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
from eigenfaces.imaging.face import Face
from eigenfaces.imaging.video import is_clip
from eigenfaces.sources.clutter import is_brought_by_wildcard
from eigenfaces.sources.collect import collect, whole_path
from eigenfaces.sources.listing import Listing
from eigenfaces.sources.naming import NamesFrom, names_for_files

Images: TypeAlias = ImageLike | Iterable[ImageLike]


class Failure(NamedTuple):
    file: str
    message: str  # names the file and the cause


class Input(NamedTuple):
    image: ImageLike | Face  # a face is already cut
    file: str  # what messages call it: its path if it has one
    label: str | None = None
    problem: str | None = None  # why it could not even be listed


@dataclass
class Inputs:
    pictures: list[Input] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # files that are not pictures
    unnamed: dict[str, str] = field(default_factory=dict)  # file -> why it has no label, and the way out


def file_of(image: ImageLike) -> str | None:
    """The path or name that a picture came with."""
    if isinstance(image, str | os.PathLike):
        return os.fspath(image)
    return os.fsdecode(getattr(image, "filename", None) or getattr(image, "name", None) or "") or None


def gather(images: Images, names_from: NamesFrom | None = None) -> Inputs:
    """List one picture, a stack or any sequence of them, with their labels.

    Paths may also be folders, lists and clips. Pictures in a folder called `unsorted` are skipped.
    """
    inputs = Inputs()
    for kind, group in groupby(each_image(images), key=_kind):
        run = list(group)
        if kind == "memory":
            for image in run:
                inputs.pictures.append(_unlisted(image, len(inputs.pictures)))
            continue
        listing = _clips(run, names_from) if kind == "clip" else collect(run, names_from)
        inputs.failures += [Failure(str(path), message) for path, message in listing.failures]
        inputs.skipped += map(str, listing.skipped)
        for path, label in listing.entries:
            problem = (
                None if label else listing.unnamed.get(path, "its line in the list has no name; add one")
            )
            if problem:
                inputs.unnamed[str(path)] = problem
            if label or problem:
                inputs.pictures.append(Input(path, str(path), label))
            else:
                inputs.skipped.append(str(path))
    return inputs


def in_order(images: Images) -> list[Input]:
    """Every picture, for jobs that need no labels, with each failure in its source's place."""
    ordered: list[Input] = []
    each = list(each_image(images))
    for image in each:
        if (kind := _kind(image)) == "clip":
            ordered.append(Input(image, str(image), problem=f"{image}: is a video; use `eigenfaces watch`"))
        elif kind == "memory":
            ordered.append(_unlisted(image, len(ordered)))
        elif len(each) == 1 or not is_brought_by_wildcard(Path(image)):
            listing = collect(image)
            ordered += [Input(str(path), str(path), problem=message) for path, message in listing.failures]
            ordered += [Input(path, str(path), label) for path, label in listing.entries]
    return ordered


def _clips(clips: Iterable[Any], names_from: NamesFrom | None) -> Listing:
    listing, paths = Listing(), [Path(clip) for clip in clips]
    namings = names_for_files([whole_path(path).with_suffix("") for path in paths], names_from)
    for path, naming in zip(paths, namings, strict=True):
        listing.add(path, naming)
    return listing


def _kind(image: ImageLike) -> str:
    return "clip" if is_clip(image) else "path" if isinstance(image, str | os.PathLike) else "memory"


def _unlisted(image: ImageLike, index: int) -> Input:
    return Input(image, file_of(image) or f"<picture {index + 1}>")


def each_image(images: Any) -> Iterable[Any]:
    if isinstance(images, np.ndarray) and images.dtype.kind not in "OU":
        is_stack = images.ndim == 4 or (images.ndim == 3 and images.shape[2] > 4)
        return images if is_stack else [images]
    is_one = isinstance(images, str | bytes | bytearray | memoryview | IOBase)
    return images if isinstance(images, Iterable) and not is_one else [images]
