"""Why a face got its answer: the evidence behind a match, as plain data."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np

from eigenfaces.imaging.decode import ImageLike, Picture, load_picture
from eigenfaces.imaging.thumbnails import thumbnail
from eigenfaces.models.method import Templates
from eigenfaces.recognition.identification import find_faces
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.snapshot import Snapshot, until_current
from eigenfaces.sampling import thinned
from eigenfaces.sources.inputs import file_of
from eigenfaces.wording import readable, told_apart

if TYPE_CHECKING:
    from eigenfaces.gallery.gallery import Gallery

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


def explain(gallery: "Gallery", image: ImageLike, *, name: str | None = None) -> list[Explanation]:
    """One explanation for each face, in the order of `identify`, or a single one if no face is found.

    With `name`, the question is whether each face is that person, as in `verify`.
    """
    picture = load_picture(image)
    return until_current(lambda: _explain(gallery.snapshot(), picture, file_of(image), name))


def _explain(snapshot: Snapshot, picture: Picture, file: str | None, name: str | None) -> list[Explanation]:
    method = snapshot.recogniser.method.name
    claim = None if name is None else snapshot.index(name)
    faces = find_faces(snapshot, picture)
    nothing_found = Explanation(
        Match(file, None, "not_a_face"),
        "The detector found no face in the picture, so nobody was compared with it.",
        method,
        thumbnail(picture.preview, _THUMBNAIL_SIDE),
        picture.size,
    )
    matches = snapshot.matches([(file, face) for face in faces], claim=claim)
    album = cache(partial(_album, snapshot))  # the faces of a crowd share their neighbours
    return [
        _with_evidence(replace(nothing_found, match=match), face.crop, snapshot, claim, album)
        for match, face in zip(matches, faces, strict=True)
    ] or [nothing_found]


def _with_evidence(
    bare: Explanation,
    crop: np.ndarray,
    snapshot: Snapshot,
    claim: int | None,
    album: Callable[[int], Templates],
) -> Explanation:
    method, thresholds = snapshot.recogniser.method, snapshot.thresholds()
    features = method.describe(crop[None])
    scores = method.compare(features, snapshot.templates).scores[0]
    ranked = np.argsort(-scores, kind="stable")[:NEAREST].tolist()
    subject = ranked[0] if claim is None else claim
    if subject not in ranked:
        ranked[-1] = subject
    neighbours = tuple(
        Neighbour(
            snapshot.names[person],
            float(scores[person]),
            float(thresholds[person]),
            album(person).crops_of(int(method.compare(features, album(person)).scores.argmax()))[0],
        )
        for person in ranked
    )
    limit = getattr(method, "residual_limit", snapshot.recogniser.calibration.residual_limit)
    if snapshot.settings.stand_ins and snapshot.settings.threshold is not None:
        limit = np.inf  # the face test is skipped
    evidence = method.evidence(crop, snapshot.templates, subject)
    return replace(
        bare,
        reason=_reason(bare.match, neighbours, neighbours[ranked.index(subject)], limit),
        subject=snapshot.names[subject],
        reconstruction=evidence.reconstruction.astype(np.float32),
        regions=evidence.regions,
        neighbours=neighbours,
        residual_limit=None if limit >= np.finfo(np.float32).max else limit,
    )


def _album(snapshot: Snapshot, person: int) -> Templates:
    """A person's pictures, each as if it were enrolled alone."""
    method, crops = snapshot.recogniser.method, thinned(snapshot.templates.crops_of(person), _MOST_PICTURES)
    return Templates.stack(method.templates(list(method.describe(crops)[:, None])), lambda at: crops[[at]])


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
