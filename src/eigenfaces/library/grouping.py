"""Sorting unlabelled pictures into people, and into folders for the user to name."""

import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from eigenfaces.errors import EigenfacesError, LimitError, StoreError
from eigenfaces.features.local import describe
from eigenfaces.gallery.cutting import Applicant, first_framing
from eigenfaces.imaging.decode import encode_png, load_picture
from eigenfaces.imaging.framing import Framing
from eigenfaces.models.grouping import group_features
from eigenfaces.outputs import write_output, writing
from eigenfaces.recognition.settings import Settings, chosen_mode
from eigenfaces.runtime.parallel import ordered_map
from eigenfaces.runtime.progress import Progress
from eigenfaces.sources.inputs import Failure, Images, Input, in_order
from eigenfaces.sources.names import safe_file_name

# Every pair is compared, which takes about 6 GB at this size.
MAX_FACES = 20_000
# A face cut from a group photo keeps this much of its size around it, so that it can be found again.
_MARGIN = 0.5


class GroupedFace(NamedTuple):
    file: str
    box: list[int]
    group: int  # from 1, the largest first

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


@dataclass
class Grouping:
    faces: list[GroupedFace] = field(default_factory=list)  # in input order
    no_face: list[str] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)


def group(
    sources: Images, *, crops: bool = False, photos: bool = False, progress: Progress | None = None
) -> Grouping:
    """Sort the faces of pictures, folders and lists into people. Any labels are ignored."""
    inputs, grouping = in_order(sources), Grouping()
    _check_count(len(inputs), "pictures")
    settings = Settings(mode=chosen_mode(crops, photos))
    framing = first_framing(
        [Applicant("", item.file, item.image) for item in inputs if not item.problem], settings
    )
    places, features = [], []
    for index, found in enumerate(ordered_map(lambda item: _described(framing, item), inputs)):
        if isinstance(found, Failure):
            grouping.failures.append(found)
        elif not found:
            grouping.no_face.append(inputs[index].file)
        else:
            places += [(index, box) for box, _ in found]
            features += [row for _, row in found]
            _check_count(len(places), "faces")
        if progress:
            progress("Reading", index + 1, len(inputs))
    groups = group_features(np.array(features), np.array([index for index, _ in places]))
    grouping.faces = [
        GroupedFace(inputs[index].file, box, int(number) + 1)
        for (index, box), number in zip(places, groups, strict=True)
    ]
    return grouping


def check_folder(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise StoreError(f"{folder}: already holds something; choose a new or empty folder")


def write_groups(faces: Sequence[GroupedFace], folder: Path) -> None:
    """Copy each picture into its group's sub-folder. A picture of several faces gives a cut-out of each."""
    check_folder(folder)
    faces_in, taken = Counter(face.file for face in faces), set[str]()
    digits = len(str(max((face.group for face in faces), default=0)))
    for file, box, number in faces:
        source, is_alone = Path(file), faces_in[file] == 1
        stem, suffix = safe_file_name(source.stem), source.suffix if is_alone else ".png"
        target = folder / f"person-{number:0{digits}}" / f"{stem}{suffix}"
        while str(target).casefold() in taken:
            target = target.with_name(f"{stem}-{len(taken)}{suffix}")
            stem = target.stem
        taken.add(str(target).casefold())
        if is_alone:
            with writing(target) as partial:
                shutil.copyfile(source, partial)
        else:
            left, top = (max(0, round(box[axis] - _MARGIN * box[axis + 2])) for axis in (0, 1))
            right, bottom = (round(box[axis] + (1 + _MARGIN) * box[axis + 2]) for axis in (0, 1))
            write_output(target, encode_png(load_picture(source).rgb()[top:bottom, left:right]))


def _described(framing: Framing | None, item: Input) -> list[tuple[list[int], np.ndarray]] | Failure:
    """Each face's box and features."""
    if item.problem:
        return Failure(item.file, item.problem)
    try:
        picture = load_picture(item.image, item.file)
        return [
            (face.box, describe(face.crop[None])[0]) for face in (framing.faces(picture) if framing else [])
        ]
    except EigenfacesError as error:
        return Failure(item.file, str(error))


def _check_count(count: int, what: str) -> None:
    if count > MAX_FACES:
        raise LimitError(
            f"more than {MAX_FACES:,} {what} cannot be grouped at once; take them a folder at a time"
        )
