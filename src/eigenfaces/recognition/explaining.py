"""Working out the evidence behind a match."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from eigenfaces.features.extractor import Products
from eigenfaces.imaging import portrait
from eigenfaces.imaging.align import similarity
from eigenfaces.imaging.decode import ImageLike, load_picture
from eigenfaces.imaging.face import Face
from eigenfaces.imaging.framing import Framing
from eigenfaces.imaging.thumbnails import thumbnail, warped_map
from eigenfaces.methods import METHODS
from eigenfaces.models.scorer import Templates
from eigenfaces.recognition.explanation import Explanation, Neighbour, finite
from eigenfaces.recognition.identification import read_image
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.matching import features_of, match_readings, reading_of
from eigenfaces.recognition.reading import as_wanted
from eigenfaces.recognition.reasons import reason_for
from eigenfaces.recognition.snapshot import Snapshot
from eigenfaces.sampling import thinned

NEAREST, ALIKE = 5, 3
_THUMBNAIL_SIDE = 400
# A person's most alike pictures are chosen among at most this many of theirs.
_MOST_PICTURES = 32
_NO_FACE = "The detector found no face in the picture, so nobody was compared with it."


class _Pictures(NamedTuple):
    """Some of one person's faces, and a template for each as if it were enrolled alone."""

    faces: list[Face]
    templates: Templates


def explain(snapshot: Snapshot, image: ImageLike, name: str | None = None) -> list[Explanation]:
    """One explanation for each face, in the order of `identify`, or a single one if no face is found.

    With `name`, the question is whether each face is that person, as in `verify`.
    """
    snapshot.recogniser  # noqa: B018 (raises if the gallery holds nobody)
    claim = None if name is None else snapshot.index(name)
    matches = match_readings(snapshot, [read_image(snapshot, image)], claim=claim)[0]
    picture, pictures_of = load_picture(image), cache(partial(_pictures_of, snapshot))
    small = thumbnail(picture.preview, _THUMBNAIL_SIDE)
    return [
        replace(_explained(snapshot, match, claim, pictures_of), picture=small, picture_size=picture.size)
        for match in matches
    ]


def explain_match(snapshot: Snapshot, match: Match) -> Explanation:
    """The evidence for a match that this snapshot gave. It needs no picture, and holds none."""
    return _explained(snapshot, match, None, cache(partial(_pictures_of, snapshot)))


def _explained(
    snapshot: Snapshot, match: Match, claim: int | None, pictures_of: Callable[[int], _Pictures]
) -> Explanation:
    recogniser, framing, method = snapshot.recogniser, snapshot.framing, str(snapshot.settings.method)
    scorer, extractor, lesson = recogniser.scorer, recogniser.extractor, recogniser.scorer.lesson
    if match.face is None or framing is None:
        return Explanation(match, _NO_FACE, method, features=extractor.name)
    face = as_wanted(extractor, framing, match.face)
    features = features_of(snapshot, reading_of(snapshot, [match]))
    judgement, vectors = snapshot.judge(features, [face]), extractor.vectors(features)
    scores, thresholds = judgement.scores[0].tolist(), judgement.thresholds[0].tolist()
    ranked = np.argsort(-judgement.scores[0], kind="stable")[:NEAREST].tolist()
    subject = ranked[0] if claim is None else claim
    if subject not in ranked:
        ranked[-1] = subject

    def most_alike(person: int, count: int) -> list[Neighbour]:
        faces, templates = pictures_of(person)
        own = scorer.compare(vectors, templates).scores[0]
        return [
            Neighbour(
                snapshot.names[person],
                float(own[at]),
                thresholds[person],
                faces[at].crop,
                extractor.seen(as_wanted(extractor, framing, faces[at])),
            )
            for at in np.argsort(-own, kind="stable")[:count]
        ]

    name, ids = snapshot.names[subject], snapshot.album.ids_of(subject)
    evidence = scorer.evidence(vectors[0], snapshot.templates, subject)
    if extractor.is_pixels:
        reconstruction = evidence.reconstruction.reshape(face.crop.shape)
    else:
        reconstruction = np.mean([each.crop for each in pictures_of(subject).faces], axis=0)
    threshold = thresholds[subject] if np.isfinite(thresholds[subject]) else scores[subject]
    has_second_opinion = recogniser.calibration.source == "second opinion"
    explanation = Explanation(
        match,
        "",
        method,
        features=extractor.name,
        subject=name,
        score_meaning=lesson.score.format(name=name),
        neighbours=tuple(replace(most_alike(person, 1)[0], score=scores[person]) for person in ranked),
        alike=tuple(most_alike(subject, ALIKE)),
        usual_threshold=finite(snapshot.thresholds()[subject]),
        residual_limit=None if has_second_opinion else finite(recogniser.residual_limit),
        residual_from=lesson.face_test,
        seen=extractor.seen(face),
        seen_as=extractor.summary,
        weights=evidence.weights,
        coefficients=None if evidence.coefficients is None else evidence.coefficients[np.argsort(ids)],
        picture_ids=tuple(sorted(ids)),
        reconstruction=reconstruction.astype(np.float32),
        rebuilt_from=lesson.rebuilt_from.format(name=name) if extractor.is_pixels else None,
        measure_regions=partial(_regions, snapshot, framing, face, evidence.products, subject, threshold),
    )
    is_calibrated = snapshot.settings.threshold is None
    return replace(explanation, reason=reason_for(explanation, has_second_opinion and is_calibrated))


def _pictures_of(snapshot: Snapshot, person: int) -> _Pictures:
    vectors = thinned(snapshot.templates.vectors_of(person), _MOST_PICTURES)
    rows = snapshot.recogniser.scorer.templates(list(vectors[:, None]))
    faces = thinned(snapshot.album.faces_of(person), _MOST_PICTURES)
    return _Pictures(faces, Templates.stack(rows, lambda picture: vectors[[picture]]))


def _regions(
    snapshot: Snapshot, framing: Framing, face: Face, products: Products, subject: int, threshold: float
) -> tuple[np.ndarray, np.ndarray]:
    """`Explanation.regions` and `Explanation.support`."""
    scorer, extractor = snapshot.recogniser.scorer, snapshot.recogniser.extractor
    alone = Templates.stack(
        [snapshot.templates.of(subject)], lambda _: snapshot.templates.vectors_of(subject)
    )
    regions = extractor.regions(face, products, lambda vectors: scorer.compare(vectors, alone).scores[:, 0])
    if extractor.wants == "portrait":
        return _over_crop(regions, framing), regions
    # Every pixel adds to a distance. One that adds less than its share of the threshold speaks for them.
    is_distance = METHODS[str(snapshot.settings.method)].best_score == 0
    return regions, regions + is_distance * threshold**2 / regions.size


def _over_crop(values: np.ndarray, framing: Framing) -> np.ndarray:
    """A map over the middle of a portrait, moved so that its landmarks lie on the crop's."""
    landmarks = portrait.LANDMARKS + 0.5 - (portrait.SIDE - len(values)) / 2
    transform = similarity(np.multiply(framing.landmarks or (), framing.size), landmarks)
    return warped_map(values, framing.size, transform)
