"""Learning from a gallery's own answers. Strict, since one wrong addition invites the next."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from eigenfaces.calibration.decision import decide
from eigenfaces.gallery.change import Change
from eigenfaces.gallery.intake import Sample
from eigenfaces.imaging.face import Face
from eigenfaces.imaging.framing import Framing
from eigenfaces.models.scorer import Templates
from eigenfaces.recognition.grouping import group_faces
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.matching import close_rate, features_of, reading_of
from eigenfaces.recognition.reading import describe, detected_widths
from eigenfaces.recognition.snapshot import Snapshot
from eigenfaces.sampling import thinned
from eigenfaces.store.faces import read_faces
from eigenfaces.store.records import digest

MAX_SIGHTINGS = 200
# Two strangers look alike by chance too often for two pictures to open a person.
RECURRENCES = 3
# Groups of other things are less sure, and one digit's styles would each become a class. So a run opens
# only the largest, and only from this size.
RECURRENCES_OF_OTHER_THINGS = 10
# Each face of a new person must be known as this share of their faces, itself among them.
_AGREEMENT = 0.7
# Crops that were enlarged from less than this share of their size all look alike.
_LEAST_SCALE = 0.6
# How much more alike than `group` asks the faces of a new person must be.
_CAUTION = 2
_MOST_COMPARED = 5000
_NEAREST_MEMBERS, _MEMBER_PICTURES = 2, 30
_BATCH = 256


class _Seen(NamedTuple):
    face: Face
    features: np.ndarray
    file: str
    match: int | None  # its place among the matches; None for an earlier sighting
    stored: int = 0  # its picture's id, if the gallery holds it already


def learn(change: Change, snapshot: Snapshot, matches: Sequence[Match]) -> list[Match]:
    """Add what the matches show beyond doubt, and remember the other strangers in case they recur."""
    learned, names = list(matches), _free_names(snapshot.names)
    if not (snapshot.names and snapshot.framing):
        return learned

    def add(seen: _Seen, name: str | None) -> None:
        sample = Sample.of(seen.face, seen.features, change.setup)
        picture = seen.stored or change.records.add_parts(sample.parts)
        change.add(picture, sample.digest, "sighting" if name is None else "learned", name, seen.file)
        if seen.match is not None:
            learned[seen.match] = replace(matches[seen.match], learned=name)

    members, strangers = _clear_cases(snapshot, _new_faces(change, snapshot.framing, matches), matches)
    for seen, name in members:
        add(seen, name)
    if strangers:
        everybody = (_sightings(change, snapshot.framing) + strangers)[-_MOST_COMPARED:]
        alone = dict(enumerate(everybody))
        groups = _recurring(snapshot, snapshot.framing, everybody)
        for group in islice(groups, None if snapshot.framing.landmarks else 1):
            name = next(names)
            for index in group:
                add(alone.pop(index), name)
        for seen in list(alone.values())[-MAX_SIGHTINGS:]:
            if not seen.stored:
                add(seen, None)
        sightings = sorted(held.id for held in change.records.pictures(kind="sighting"))
        change.records.remove_pictures(sightings[:-MAX_SIGHTINGS])
    return learned


def _new_faces(change: Change, framing: Framing, matches: Sequence[Match]) -> list[int]:
    """The places of the matches whose faces the gallery does not hold yet, each face once."""
    places: dict[bytes, int] = {}
    for place, match in enumerate(matches):
        face = match.face
        if face is None or match.outcome == "not_a_face" or face.crop.shape != framing.size[::-1]:
            continue
        # A detected face's size is judged with its quality.
        if face.landmarks is not None or face.box[2] >= _LEAST_SCALE * framing.size[0]:
            places.setdefault(digest(face.crop.tobytes()), place)
    return [place for key, place in places.items() if not change.records.pictures(digest=key)]


def _clear_cases(
    snapshot: Snapshot, places: list[int], matches: Sequence[Match]
) -> tuple[list[tuple[_Seen, str]], list[_Seen]]:
    """The faces that are surely one member's, with the name, and those that are surely nobody's."""
    members, strangers, rate = [], [], snapshot.settings.false_accept_rate
    for start in range(0, len(places), _BATCH):
        batch = places[start : start + _BATCH]
        reading = reading_of(snapshot, [matches[place] for place in batch])
        features, faces = features_of(snapshot, reading), reading.faces
        certain = snapshot.recogniser.nearly_certain(
            features, snapshot.templates, rate, detected_widths(faces)
        )
        usual = decide(snapshot.judge(features, faces))
        # A face that is close to a member may be that member in bad light, and is left alone.
        lenient = decide(snapshot.judge(features, faces, close_rate(snapshot)))
        for row, place in enumerate(batch):
            seen = _Seen(faces[row], features[row], matches[place].file or f"<picture {place + 1}>", place)
            if usual[row].is_known and certain[row] == usual[row].person:
                members.append((seen, snapshot.names[usual[row].person]))
            elif lenient[row].cause == "below":
                strangers.append(seen)
    # Nobody is in one picture twice.
    claims = Counter((seen.file, name) for seen, name in members)
    return [(seen, name) for seen, name in members if claims[seen.file, name] == 1], strangers


def _sightings(change: Change, framing: Framing) -> list[_Seen]:
    held = sorted(change.records.pictures(kind="sighting"))
    ids = [picture.id for picture in held]
    stored = zip(held, read_faces(change.records, framing, ids), change.features(ids), strict=True)
    return [_Seen(face, features, picture.source, None, picture.id) for picture, face, features in stored]


def _recurring(snapshot: Snapshot, framing: Framing, strangers: list[_Seen]) -> Iterator[list[int]]:
    """The places of the strangers' faces, in groups of one new person each, the largest first.

    The gallery's scores cannot tell strangers from each other, as its space never saw them. So they are
    sorted as `group` sorts, among the nearest members' pictures; a group that draws in a member is dropped.
    """
    features, extractor = np.array([seen.features for seen in strangers]), snapshot.likeness_extractor
    nearest = np.unique(np.argsort(-snapshot.judge(features).scores)[:, :_NEAREST_MEMBERS]).tolist()
    members = [
        face for person in nearest for face in thinned(snapshot.album.faces_of(person), _MEMBER_PICTURES)
    ]
    faces = [seen.face for seen in strangers] + members
    if extractor is snapshot.extractor:
        own = (thinned(snapshot.album.features_of(person), _MEMBER_PICTURES) for person in nearest)
        features = np.concatenate([features, *own])
    else:
        features = describe(extractor, framing, faces)
    # A path may hold another picture in each run, as a camera's latest shot does.
    photos, first = np.arange(len(features)), dict[str, int]()
    for index, seen in enumerate(strangers):
        photos[index] = index if seen.match is None else first.setdefault(seen.file, index)
    groups = group_faces(extractor, features, photos, detected_widths(faces), _CAUTION)
    fewest = RECURRENCES if framing.landmarks else RECURRENCES_OF_OTHER_THINGS
    for number in np.setdiff1d(groups[: len(strangers)], groups[len(strangers) :]):
        group = np.flatnonzero(groups == number)
        if number >= 0 and len(group) >= fewest:
            if snapshot.recogniser.calibration.is_promised:
                group = group[_agreeing(snapshot, np.array([strangers[index].features for index in group]))]
            if len(group) >= fewest:
                yield group.tolist()


def _agreeing(snapshot: Snapshot, features: np.ndarray) -> np.ndarray:
    """The places of those faces (n, d) that the gallery's own method takes for one person.

    Each face is enrolled alone and asked about the others. Those that fewest agree with are left out.
    """
    recogniser, judges = snapshot.recogniser, thinned(np.arange(len(features)), _MEMBER_PICTURES)
    agrees = np.empty((len(features), len(judges)), bool)
    for column, judge in enumerate(judges):
        own = features[[judge]]
        alone = Templates.stack([recogniser.template(own)], [recogniser.extractor.vectors(own)].__getitem__)
        judgement = recogniser.judge(features, alone, snapshot.settings.false_accept_rate)
        agrees[:, column] = [decision.is_known for decision in decide(judgement)]
    kept = np.arange(len(features))
    while len(kept) > 1 and (columns := np.isin(judges, kept)).any():
        shares = agrees[kept][:, columns].mean(axis=1)
        if shares.min() >= _AGREEMENT:
            return kept
        kept = np.delete(kept, shares.argmin())
    return kept[:0]


def _free_names(taken: Sequence[str]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"Stranger {number}") not in taken)
