"""From faces with their features to matches: judge, decide, and say why."""

import os
from collections.abc import Sequence
from dataclasses import replace
from math import isfinite

import numpy as np

from eigenfaces.calibration.decision import SECOND_FACE_STRICTNESS, Decision, Judgement, decide
from eigenfaces.errors import InputError
from eigenfaces.recognition.match import Candidate, Match
from eigenfaces.recognition.reading import HOLDS_VECTORS, Reading, describe
from eigenfaces.recognition.snapshot import Snapshot

_NOBODY_ENROLLED = "nobody is enrolled yet"


def close_rate(snapshot: Snapshot) -> float:
    """A refused face is close to a person if it would be named at this higher false-accept rate."""
    return min(0.5, 20 * snapshot.settings.false_accept_rate)


def match_readings(
    snapshot: Snapshot,
    readings: Sequence[Reading],
    top: int = 0,
    claim: int | None = None,
    rate: float | None = None,
) -> list[list[Match]]:
    """Each picture's matches: one for each face, or else one `not_a_face` or `error`.

    With `claim`, only that person can be named, and the score is theirs. `rate` replaces the gallery's.
    """
    with_faces = [reading for reading in readings if reading.faces]
    answers = iter(_answer_faces(snapshot, with_faces, top, claim, rate) if with_faces else ())
    return [next(answers) if reading.faces else [_without_face(reading)] for reading in readings]


def match_vectors(snapshot: Snapshot, features: np.ndarray, top: int = 0) -> list[Match]:
    """A match for each row of features (n, d)."""
    if not (snapshot.model and len(features)):
        return [Match(None, None, "unknown", reason=_NOBODY_ENROLLED)] * len(features)
    judgement = snapshot.judge(features)
    return matches_for(snapshot, features, judgement, decide(judgement), top)


def decide_photo(
    snapshot: Snapshot,
    features: np.ndarray,
    judgement: Judgement,
    detected: Sequence[bool],
    claim: int | None = None,
    rate: float | None = None,
) -> list[Decision]:
    """Decide the faces of one photo, among which a name goes to the best alone."""
    strict_rate = SECOND_FACE_STRICTNESS * (rate or snapshot.settings.false_accept_rate)
    strict = snapshot.thresholds_for(features, strict_rate) if len(features) > 1 else None
    return decide(judgement, detected=detected, claim=claim, second_face_thresholds=strict)


def features_of(snapshot: Snapshot, reading: Reading) -> np.ndarray:
    """The reading's features, described anew if the gallery's extractor is not the one that read it."""
    extractor = snapshot.recogniser.extractor
    if reading.features is not None and reading.identity == extractor.identity:
        return reading.features
    if snapshot.framing is None:
        raise InputError(f"the gallery {HOLDS_VECTORS}")
    return describe(extractor, snapshot.framing, reading.faces)


def reading_of(snapshot: Snapshot, matches: Sequence[Match]) -> Reading:
    """What one picture's earlier matches were made from."""
    faces = [match.face for match in matches if match.face]
    identity = snapshot.extractor.identity if snapshot.extractor else ""
    kept = [match.features[identity] for match in matches if match.face and identity in match.features]
    features = np.array(kept) if faces and len(kept) == len(faces) else None
    return Reading(matches[0].file, faces, features, identity, problem=matches[0].message)


def refusal_reason(snapshot: Snapshot, decision: Decision, flaw: str | None, is_close: bool) -> str | None:
    """Why a face got no name, in words that a person can act on. None if it got one."""
    name, nearest = snapshot.names[decision.person], snapshot.names[decision.nearest]
    match decision.cause:
        case "known":
            return None
        case "not a face":
            return "too unlike the gallery's pictures to be a face"
        case "poor":
            return flaw or "too blurred, dark or grainy to judge; use a clearer picture"
        case "rival":
            return f"more like {nearest} than like {name}"
        case "taken":
            return f"another face in the picture is more like {name}"
    if snapshot.settings.threshold is None and snapshot.recogniser.calibration.names_nobody:
        return "too few people are enrolled to tell what strangers score; enrol more"
    if is_close:
        return f"close to {name}, below the threshold; more pictures of {name} would help"
    return "not like anybody enrolled"


def _without_face(reading: Reading) -> Match:
    if reading.problem:
        return Match(reading.file, None, "error", message=reading.problem)
    return Match(reading.file, None, "not_a_face", reason="no face was found")


def _answer_faces(
    snapshot: Snapshot, readings: Sequence[Reading], top: int, claim: int | None, rate: float | None
) -> list[list[Match]]:
    faces = [face for reading in readings for face in reading.faces]
    ends = np.cumsum([len(reading.faces) for reading in readings]).tolist()
    spans = [slice(end - len(reading.faces), end) for reading, end in zip(readings, ends, strict=True)]
    if snapshot.model is None:
        matches = [Match(None, None, "unknown", reason=_NOBODY_ENROLLED)] * len(faces)
    else:
        features = np.concatenate([features_of(snapshot, reading) for reading in readings])
        judgement, decisions = snapshot.judge(features, faces, rate), []
        for span in spans:
            detected = [face.is_sure for face in faces[span]]
            decisions += decide_photo(snapshot, features[span], judgement.of(span), detected, claim, rate)
        matches = matches_for(snapshot, features, judgement, decisions, top)
    photos = [os.urandom(8) for _ in readings]
    return [
        [
            replace(match, file=reading.file, box=list(face.box), crop=face.crop, face=face, photo=photo)
            for match, face in zip(matches[span], reading.faces, strict=True)
        ]
        for reading, span, photo in zip(readings, spans, photos, strict=True)
    ]


def matches_for(
    snapshot: Snapshot, features: np.ndarray, judgement: Judgement, decisions: Sequence[Decision], top: int
) -> list[Match]:
    """Matches that say nothing yet of a file or a face."""
    names, extractor, matches = snapshot.names, snapshot.recogniser.extractor, []
    below = [row for row, decision in enumerate(decisions) if decision.cause == "below"]
    lenient_rate = close_rate(snapshot)
    lenient = (
        dict(zip(below, snapshot.thresholds_for(features[below], lenient_rate), strict=True)) if below else {}
    )
    for row, decision in enumerate(decisions):
        scores, person = judgement.scores[row], decision.person
        threshold = float(judgement.thresholds[row, person])
        is_close = row in lenient and bool(scores[person] >= lenient[row][person])
        ranked = np.argsort(-scores, kind="stable")[:top] if top > 0 else ()
        matches.append(
            Match(
                None,
                None,
                decision.outcome,
                name=names[person] if decision.is_known else None,
                nearest=names[decision.nearest],
                score=float(scores[person]),
                threshold=threshold if isfinite(threshold) else None,
                residual=float(judgement.residuals[row]),
                candidates=tuple(Candidate(names[other], float(scores[other])) for other in ranked),
                reason=refusal_reason(snapshot, decision, judgement.flaws[row], is_close),
                is_close=is_close,
                features={extractor.identity: features[row]} if extractor.is_stored else {},
            )
        )
    return matches
