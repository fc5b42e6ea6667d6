"""Learning from a gallery's own answers. Strict, since one wrong addition invites the next."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from eigenfaces.gallery.change import Change, digest
from eigenfaces.gallery.match import Match
from eigenfaces.gallery.snapshot import Snapshot
from eigenfaces.models.method import Templates

# A face is learned at this share of the gallery's false-accept rate.
STRICTNESS = 0.1
# A face that would be known at this multiple of the rate may be a member in bad light: it is left alone.
DOUBT = 3.0
MAX_SIGHTINGS = 200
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
        for group in _recurring(snapshot, seen, strangers):
            name = next(names) if len(group) > 1 else None
            for face in group:
                add(face, name)
        sightings = sorted(held.id for held in change.records.pictures(kind="sighting"))
        change.records.remove_crops(sightings[:-MAX_SIGHTINGS])
    return learned


def _new_faces(change: Change, matches: Sequence[Match]) -> list[_Face]:
    faces = {
        digest(match.crop): _Face(match.crop, match.file or f"<picture {index + 1}>", index)
        for index, match in reversed(list(enumerate(matches)))
        if match.crop is not None and match.outcome in ("known", "unknown")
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
        for face, scores in zip(
            batch, snapshot.judge(np.array([face.crop for face in batch])).scores, strict=True
        ):
            best = int(scores.argmax())
            if scores[best] >= strict[best] and (scores >= strict).sum() == 1:
                cases.append((face, snapshot.names[best]))
            elif (scores < lenient).all():
                cases.append((face, None))
    # Nobody is in one picture twice.
    claims = Counter((face.file, name) for face, name in cases)
    yield from ((face, name) for face, name in cases if name is None or claims[face.file, name] == 1)


def _recurring(snapshot: Snapshot, earlier: list[_Face], new: list[_Face]) -> list[list[_Face]]:
    """Groups of one stranger each. Every new face meets the groups so far, as though they were enrolled."""
    recogniser, members = snapshot.recogniser, snapshot.templates
    groups = [[face] for face in earlier]
    rows = [recogniser.template(face.crop[None]) for face in earlier]

    def crops_of(person: int) -> np.ndarray:
        if person < members.people:
            return members.crops_of(person)
        return np.array([face.crop for face in groups[person - members.people]])

    for face in new:
        starts = members.starts[-1] + np.cumsum([len(own) for own in rows], dtype=int)
        everybody = Templates(
            np.concatenate([members.rows, *rows]), np.append(members.starts, starts), crops_of
        )
        judgement = recogniser.judge(
            face.crop[None], everybody, snapshot.settings.false_accept_rate * STRICTNESS
        )
        best = int(judgement.scores[0].argmax())
        group = best - members.people
        if (
            group >= 0
            and judgement.scores[0, best] >= judgement.thresholds[best]
            and all(other.file != face.file or other.match is None for other in groups[group])
        ):
            groups[group].append(face)
            rows[group] = recogniser.template(crops_of(best))
        else:
            groups.append([face])
            rows.append(recogniser.template(face.crop[None]))
    return groups


def _free_names(taken: Sequence[str]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"Stranger {number}") not in taken)
