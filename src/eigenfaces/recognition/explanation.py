"""Why a face got its answer: the evidence behind a match, as plain data."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np

from eigenfaces.imaging.decode import ImageLike, load_picture
from eigenfaces.imaging.face import Face
from eigenfaces.imaging.thumbnails import thumbnail
from eigenfaces.models.scorer import Templates
from eigenfaces.recognition.identification import read_image
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.matching import features_of, match_readings
from eigenfaces.recognition.snapshot import Snapshot
from eigenfaces.sampling import thinned
from eigenfaces.wording import readable, told_apart

NEAREST = 5
_THUMBNAIL_SIDE = 400
# A neighbour's picture is chosen among at most this many of theirs.
_MOST_PICTURES = 32


@dataclass(frozen=True, eq=False)
class Neighbour:
    """An enrolled person near the face, with their picture that is most like it."""

    name: str
    score: float
    threshold: float
    crop: np.ndarray = field(repr=False)


@dataclass(frozen=True, eq=False)
class Explanation:
    """One face's answer and its evidence. Where no face was found, the fields after `picture_size` are empty.

    `crop`, `reconstruction`, `residual` and `regions` all have the crop's shape (h, w).
    """

    match: Match
    reason: str  # what decided, in words
    method: str
    picture: np.ndarray = field(repr=False)  # the whole picture, grey and reduced
    picture_size: tuple[int, int]  # its full width and height, which `match.box` refers to
    subject: str | None = None  # whom the evidence is about: the person asked for, or else the nearest
    reconstruction: np.ndarray | None = field(default=None, repr=False)  # grey levels
    regions: np.ndarray | None = field(default=None, repr=False)  # higher speaks for the subject
    neighbours: tuple[Neighbour, ...] = ()  # best first; the subject is among them
    residual_limit: float | None = None  # the most that `match.residual` may be, where that is tested

    @property
    def crop(self) -> np.ndarray | None:
        return self.match.crop

    @property
    def residual(self) -> np.ndarray | None:
        """The crop minus its reconstruction."""
        if self.crop is None or self.reconstruction is None:
            return None
        return self.crop - self.reconstruction


def explain(snapshot: Snapshot, image: ImageLike, name: str | None = None) -> list[Explanation]:
    """One explanation for each face, in the order of `identify`, or a single one if no face is found.

    With `name`, the question is whether each face is that person, as in `verify`.
    """
    snapshot.recogniser  # noqa: B018
    claim = None if name is None else snapshot.index(name)
    reading, picture = read_image(snapshot, image), load_picture(image)
    matches = match_readings(snapshot, [reading], claim=claim)[0]
    bare = Explanation(
        matches[0],
        "The detector found no face in the picture, so nobody was compared with it.",
        str(snapshot.settings.method),
        thumbnail(picture.preview, _THUMBNAIL_SIDE),
        picture.size,
    )
    if not reading.faces:
        return [bare]
    album = cache(partial(_album, snapshot))  # the faces of a crowd share their neighbours
    return [
        _with_evidence(replace(bare, match=match), face, features[None], snapshot, claim, album)
        for match, face, features in zip(matches, reading.faces, features_of(snapshot, reading), strict=True)
    ]


def _with_evidence(
    bare: Explanation,
    face: Face,
    features: np.ndarray,
    snapshot: Snapshot,
    claim: int | None,
    album: Callable[[int], tuple[Templates, np.ndarray]],
) -> Explanation:
    recogniser, judgement = snapshot.recogniser, snapshot.judge(features)
    scorer, extractor, scores = recogniser.scorer, recogniser.extractor, judgement.scores[0]
    vectors = extractor.vectors(features)
    ranked = np.argsort(-scores, kind="stable")[:NEAREST].tolist()
    subject = ranked[0] if claim is None else claim
    if subject not in ranked:
        ranked[-1] = subject
    neighbours = tuple(
        Neighbour(
            snapshot.names[person],
            float(scores[person]),
            float(judgement.thresholds[0, person]),
            album(person)[1][scorer.compare(vectors, album(person)[0]).scores.argmax()],
        )
        for person in ranked
    )
    limit = recogniser.residual_limit
    evidence = scorer.evidence(vectors[0], snapshot.templates, subject)
    if extractor.is_pixels:
        reconstruction = evidence.reconstruction.reshape(face.crop.shape)
    else:
        usual = album(subject)[1].mean(axis=0)
        reconstruction = (usual - usual.mean()) * face.crop.std() / max(usual.std(), 1) + face.crop.mean()
    return replace(
        bare,
        reason=_reason(bare.match, neighbours, neighbours[ranked.index(subject)], limit),
        subject=snapshot.names[subject],
        reconstruction=reconstruction.astype(np.float32),
        regions=extractor.regions(
            face,
            evidence.products,
            lambda others: scorer.compare(others, snapshot.templates).scores[:, subject],
        ),
        neighbours=neighbours,
        residual_limit=None if limit >= np.finfo(np.float32).max else limit,
    )


def _album(snapshot: Snapshot, person: int) -> tuple[Templates, np.ndarray]:
    """A person's pictures, each as if it were enrolled alone, and their crops."""
    vectors = thinned(snapshot.templates.vectors_of(person), _MOST_PICTURES)
    rows = snapshot.recogniser.scorer.templates(list(vectors[:, None]))
    crops = thinned(snapshot.album.crops_of(person), _MOST_PICTURES)
    return Templates.stack(rows, lambda picture: vectors[[picture]]), crops


def _reason(match: Match, neighbours: tuple[Neighbour, ...], subject: Neighbour, limit: float) -> str:
    if match.outcome == "not_a_face" and match.residual is not None:
        residual, most = told_apart(match.residual, limit)
        return (
            f"Its distance from the gallery's faces is {residual}, past the limit of {most}, "
            "so it gets no name, whatever its scores."
        )
    nearest = neighbours[0]
    if subject is not nearest:
        score, better = told_apart(subject.score, nearest.score)
        return f"{subject.name} scores {score}, but {nearest.name} is nearer, with {better}."
    score, threshold = told_apart(subject.score, subject.threshold)
    if match.outcome == "unknown":
        below = f"The nearest person, {subject.name}, scores {score}, below the threshold of {threshold}."
        failed = match.residual is not None and match.residual > limit
        return f"{below} It also fails the face test, as small or grainy faces do." if failed else below
    rival = f" Next is {neighbours[1].name}, with {readable(neighbours[1].score)}." if neighbours[1:] else ""
    return f"{subject.name} is nearest and scores {score}, which reaches the threshold of {threshold}.{rival}"
