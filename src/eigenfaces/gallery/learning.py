"""Learning from a gallery's own answers. Strict, since one wrong addition invites the next."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress, count
from typing import NamedTuple

import numpy as np

from eigenfaces.features.local import describe
from eigenfaces.gallery.change import Change, digest
from eigenfaces.models.grouping import group_features
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.snapshot import Snapshot

# A face is learned at this share of the gallery's false-accept rate.
STRICTNESS = 0.1
# A face that would be known at this multiple of the rate may be a member in bad light: it is left alone.
DOUBT = 10.0
MAX_SIGHTINGS = 200
# Two strangers look alike by chance too often for two pictures to open a person.
RECURRENCES = 3
_LEAST_SCALE = 0.6
_MOST_COMPARED = 5000
_MEMBER_PICTURES = 10
_BATCH = 256


class _Face(NamedTuple):
    crop: np.ndarray
    file: str
    match: int | None  # its place among the matches; None for an earlier sighting
    stored: int = 0  # its crop's id, if the gallery holds it already


def learn(change: Change, snapshot: Snapshot, matches: Sequence[Match]) -> list[Match]:
    """Add what the matches show beyond doubt, and remember the other strangers in case they recur."""
    learned, strangers, names = list(matches), [], _free_names(snapshot.names)

    def add(face: _Face, name: str | None) -> None:
        crop_id = face.stored or change.records.add_crop(face.crop)
        change.add(crop_id, digest(face.crop), "sighting" if name is None else "learned", name, face.file)
        if face.match is not None:
            learned[face.match] = replace(matches[face.match], learned=name)

    for face, name in _clear_cases(snapshot, _new_faces(change, matches) if snapshot.names else []):
        if name is None:
            strangers.append(face)
        else:
            add(face, name)
    if strangers:
        earlier = sorted(change.records.pictures(kind="sighting"))
        crops = change.records.crops([held.id for held in earlier], strangers[0].crop.shape)
        seen = [_Face(crop, held.source, None, held.id) for crop, held in zip(crops, earlier, strict=True)]
        for group in _recurring(snapshot, (seen + strangers)[-_MOST_COMPARED:]):
            name = next(names) if len(group) >= RECURRENCES else None
            for face in group:
                add(face, name)
        sightings = sorted(held.id for held in change.records.pictures(kind="sighting"))
        change.records.remove_crops(sightings[:-MAX_SIGHTINGS])
    return learned


def _new_faces(change: Change, matches: Sequence[Match]) -> list[_Face]:
    faces = {
        digest(match.crop): _Face(match.crop, match.file or f"<picture {index + 1}>", index)
        for index, match in reversed(list(enumerate(matches)))
        if match.crop is not None
        and match.box
        and match.outcome in ("known", "unknown")
        # Faces that were enlarged much all look alike.
        and match.box[2] >= _LEAST_SCALE * match.crop.shape[1]
    }
    return [face for key, face in reversed(faces.items()) if not change.records.pictures(digest=key)]


def _clear_cases(snapshot: Snapshot, faces: list[_Face]) -> Iterator[tuple[_Face, str | None]]:
    """The faces that are surely one member's, with the name, and those that are surely nobody's."""
    if not faces:
        return
    rate, usual = snapshot.settings.false_accept_rate, snapshot.thresholds()
    strict = np.maximum(usual, snapshot.recogniser.thresholds(snapshot.templates, rate * STRICTNESS))
    lenient = np.minimum(usual, snapshot.recogniser.thresholds(snapshot.templates, min(0.5, rate * DOUBT)))
    cases: list[tuple[_Face, str | None]] = []
    for start in range(0, len(faces), _BATCH):
        batch = faces[start : start + _BATCH]
        judgement = snapshot.judge(np.array([face.crop for face in batch]))
        for face, scores in compress(zip(batch, judgement.scores, strict=True), judgement.is_face):
            best = int(scores.argmax())
            if scores[best] >= strict[best] and (scores >= strict).sum() == 1:
                cases.append((face, snapshot.names[best]))
            elif (scores < lenient).all():
                cases.append((face, None))
    # Nobody is in one picture twice.
    claims = Counter((face.file, name) for face, name in cases)
    yield from ((face, name) for face, name in cases if name is None or claims[face.file, name] == 1)


def _recurring(snapshot: Snapshot, faces: list[_Face]) -> Iterator[list[_Face]]:
    """The strangers' faces, in groups of one person each.

    The gallery's scores cannot tell strangers from each other, as its space never saw them. So they are
    sorted as `group` sorts, among the nearest members' pictures; a group that draws in a member is dropped.
    """
    crops = np.array([face.crop for face in faces])
    nearest = np.unique(snapshot.judge(crops).scores.argmax(axis=1))
    members = [snapshot.templates.crops_of(person)[:_MEMBER_PICTURES] for person in nearest]
    features = describe(np.concatenate([crops, *members]))
    # A path may hold another picture in each run, as a camera's latest shot does.
    pictures = np.arange(len(features))
    first: dict[str, int] = {}
    for index, face in enumerate(faces):
        pictures[index] = index if face.match is None else first.setdefault(face.file, index)
    groups = group_features(features, pictures, strict=True)
    for number in np.setdiff1d(groups[: len(faces)], groups[len(faces) :]):
        yield [faces[index] for index in np.flatnonzero(groups == number)]


def _free_names(taken: Sequence[str]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"Stranger {number}") not in taken)
