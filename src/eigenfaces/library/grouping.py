"""Sorting unlabelled pictures into people with no gallery, and into folders for the user to name."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from eigenfaces.errors import InputError, LimitError
from eigenfaces.features.extractor import Described
from eigenfaces.imaging.framing import Framing
from eigenfaces.library.copying import copy_photo
from eigenfaces.linalg.rows import Rows
from eigenfaces.outputs import FreeNames, writing_folder
from eigenfaces.recognition.grouping import group_faces
from eigenfaces.recognition.reading import Reader, Reading, detected_widths
from eigenfaces.recognition.settings import Settings, chosen_mode
from eigenfaces.recognition.setup import sample_pictures, set_up
from eigenfaces.runtime.progress import Progress
from eigenfaces.sources.inputs import Failure, Images, in_order
from eigenfaces.sources.names import safe_file_name
from eigenfaces.sources.naming import UNSORTED

# The time grows with the square of the count, and is about an hour at this one.
MAX_FACES = 1_000_000


class GroupedFace(NamedTuple):
    file: str
    box: list[int]
    group: int  # from 1, the largest first; an unsorted face has a number of its own, after the people's


@dataclass
class Grouping:
    faces: list[GroupedFace] = field(default_factory=list)  # in input order
    people: int = 0  # the groups up to this number are people
    no_face: list[str] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    subjects: dict[str, list[int]] = field(default_factory=dict)  # the box that `enroll` takes from a photo
    notice: str | None = None  # of a fallback to local features

    def is_sorted(self, face: GroupedFace) -> bool:
        return face.group <= self.people

    def json_lines(self) -> Iterator[dict[str, Any]]:
        return (face._asdict() | {"unsorted": not self.is_sorted(face)} for face in self.faces)

    def write(self, folder: str | os.PathLike[str]) -> None:
        """Copy each whole photo into a sub-folder for each of its people, or else into `unsorted`.

        A photo whose subject is somebody else goes into the person's own `unsorted`, or `enroll` would
        learn that subject under their name.
        """
        places, names = defaultdict[str, list[Path]](list), FreeNames()
        for face in self.faces:
            own = places[face.file]
            if self.is_sorted(face):
                person = Path(f"person-{face.group:0{len(str(self.people))}}")
                own.append(
                    person if self.subjects.get(face.file, face.box) == face.box else person / UNSORTED
                )
        with writing_folder(folder) as root:
            for file, own in places.items():
                source = Path(file)
                for place in dict.fromkeys(own or [Path(UNSORTED)]):
                    copy_photo(source, names.take(root / place, safe_file_name(source.stem), source.suffix))


def group(
    sources: Images, *, crops: bool = False, photos: bool = False, progress: Progress | None = None
) -> Grouping:
    """Sort the faces of pictures, folders and lists into people. Any labels are ignored."""
    inputs = in_order(sources)
    grouping = Grouping()
    settings = Settings(mode=chosen_mode(crops, photos))
    _check_count(len(inputs), "pictures")
    if not (sample := sample_pictures(inputs)):
        # No picture opens, so any framing will do to report why.
        readings = Reader(Framing("crops", (1, 1)), None).read_all(inputs)
        return Grouping(failures=[Failure(str(each.file), each.problem) for each in readings if each.problem])
    _, framing, extractor, notice = set_up(settings, sample)
    assert framing
    grouping.notice = (
        notice and "The SFace network could not be fetched, so unposed photos are sorted poorly."
    )
    # Local features are five times as large as their crops, so they are computed as they are needed.
    reader = Reader(framing, extractor if extractor.is_stored else None)
    places, widths, kept = [], [], []
    for index, reading in enumerate(reader.read_all(inputs)):
        file = inputs[index].file
        if reading.problem:
            grouping.failures.append(Failure(file, reading.problem))
        elif not reading.faces:
            grouping.no_face.append(file)
        else:
            places += [(index, face.box) for face in reading.faces]
            widths += detected_widths(reading.faces)
            kept += (
                [face.crop for face in reading.faces] if reading.features is None else list(reading.features)
            )
            _note_subject(grouping, reader, reading, file)
            _check_count(len(places), "faces")
        if progress:
            progress("Reading", index + 1, len(inputs))
    if places:
        features: Rows = np.array(kept) if reader.extractor else Described(extractor, np.array(kept))
        labels = group_faces(extractor, features, np.array([index for index, _ in places]), widths)
        grouping.people = max(0, int(labels.max()) + 1)
        numbers = np.where(labels >= 0, labels + 1, grouping.people + np.cumsum(labels < 0)).tolist()
        grouping.faces = [
            GroupedFace(inputs[index].file, box, number)
            for (index, box), number in zip(places, numbers, strict=True)
        ]
    return grouping


def _note_subject(grouping: Grouping, reader: Reader, reading: Reading, file: str) -> None:
    if reading.size and len(reading.faces) > 1:
        with suppress(InputError):
            grouping.subjects[file] = reader.framing.subject(reading.faces, reading.size).box


def _check_count(count: int, what: str) -> None:
    if count > MAX_FACES:
        raise LimitError(
            f"more than {MAX_FACES:,} {what} cannot be grouped at once; take them a folder at a time"
        )
