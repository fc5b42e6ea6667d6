"""Who each scanned face is: what the user said of it, or else the gallery's answer at a stricter rate.

The answers are stored, so that finding a person costs no scoring. They stand until the gallery changes.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from math import floor, log2

import numpy as np

from eigenfaces.calibration.decision import Decision
from eigenfaces.recognition.matching import decide_photo
from eigenfaces.recognition.scanned_faces import FacePacker
from eigenfaces.recognition.snapshot import Snapshot
from eigenfaces.store.collection import Answer, Collection, StoredFace, Verdict

_BATCH_PHOTOS = 2000
# The gallery's false-accept rate is halved at least once, and at most this many times.
_MOST_HALVINGS = 7


def is_current(snapshot: Snapshot, collection: Collection) -> bool:
    return collection.is_empty() or (
        collection.state("judged by") == _gallery_state(snapshot, collection)
        and not collection.count_to_judge()
    )


def judge_all(snapshot: Snapshot, collection: Collection) -> None:
    while not is_current(snapshot, collection):
        judge_some(snapshot, collection)


def judge_some(snapshot: Snapshot, collection: Collection) -> int:
    """Name some faces that are new, or that another state of the gallery named. Returns their number."""
    if collection.state("judged by") != (state := _gallery_state(snapshot, collection)):
        collection.judge_again()
        collection.save_state("judged by", state)
    faces = collection.to_judge(_BATCH_PHOTOS)
    ids = [face.id for face in faces]
    verdicts = collection.verdicts(ids)
    answers = {face: Answer(face, given_person(verdicts.get(face, {})), None, None) for face in ids}
    if faces and snapshot.framing and snapshot.extractor:
        packer = FacePacker(snapshot.framing, snapshot.extractor)
        contents = packer.renewed_contents(collection, ids)
        if snapshot.model and (whole := [face for face in faces if face.id in contents]):
            features = packer.features([contents[face.id] for face in whole])
            rate = snapshot.settings.false_accept_rate / 2 ** _halvings(collection)
            for answer in _answers(snapshot, whole, features, packer.widths(whole), verdicts, rate):
                answers[answer.face] = answer
    collection.save_answers(answers.values())
    if not collection.count_to_judge():
        collection.save_state("halvings", _needed_halvings(collection))
    return len(faces)


def given_person(verdicts: Mapping[int, Verdict]) -> int | None:
    """Whom the user said that a face is."""
    return next((person for person, kind in verdicts.items() if kind != "no"), None)


def _gallery_state(snapshot: Snapshot, collection: Collection) -> list[object]:
    """All that the stored names depend on, but for the verdicts."""
    features, settings = snapshot.extractor and snapshot.extractor.identity, snapshot.settings
    return [
        snapshot.revision,
        features,
        settings.false_accept_rate,
        settings.threshold,
        _halvings(collection),
    ]


def _halvings(collection: Collection) -> int:
    return collection.state("halvings") or _MOST_HALVINGS


def _needed_halvings(collection: Collection) -> int:
    """How often to halve the rate, so that the share of wrong names is about half the gallery's rate.

    Wrong names number rate × strangers' faces, and right ones about the members' faces. Both kinds are
    counted at the gallery's own rate, so the result does not depend on itself.
    """
    members, strangers = collection.count_members_and_strangers()
    return min(_MOST_HALVINGS, max(1, -floor(log2(0.5 * (members + 1) / (strangers + 1)))))


def _answers(
    snapshot: Snapshot,
    faces: Sequence[StoredFace],
    features: np.ndarray,
    widths: Sequence[int | None],
    verdicts: Mapping[int, Mapping[int, Verdict]],
    rate: float,
) -> Iterator[Answer]:
    judgement = snapshot.judge(features, rate=rate, widths=widths)
    usual = snapshot.thresholds_for(features, snapshot.settings.false_accept_rate)
    columns = {person: column for column, person in enumerate(snapshot.ids)}
    for _, group in groupby(range(len(faces)), lambda row: faces[row].photo):
        rows = list(group)
        span = slice(rows[0], rows[-1] + 1)
        detected = [face.is_sure for face in faces[span]]
        decisions = decide_photo(snapshot, features[span], judgement.of(span), detected, rate=rate)
        said = [verdicts.get(face.id, {}) for face in faces[span]]
        placed = set(map(given_person, said))
        for row, decision, own in zip(rows, decisions, said, strict=True):
            nearest, scores = snapshot.ids[decision.nearest], judgement.scores[row]
            person = _person(decision, nearest, own, placed)
            is_alike = scores[decision.nearest] >= usual[row, decision.nearest] and own.get(nearest) != "no"
            score = None if person is None else float(scores[columns[person]])
            yield Answer(faces[row].id, person, score, nearest if is_alike else None)


def _person(
    decision: Decision, nearest: int, verdicts: Mapping[int, Verdict], placed: set[int | None]
) -> int | None:
    """`placed` are the people whom the user has pointed out in this photo."""
    given = given_person(verdicts)
    # A group may hold a look-alike, who gets their own name once they are enrolled.
    is_open = given is None or verdicts[given] == "group"
    may_be_nearest = decision.is_known and nearest not in verdicts and nearest not in placed
    return nearest if is_open and may_be_nearest else given
