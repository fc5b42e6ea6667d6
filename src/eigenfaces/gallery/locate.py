"""Finding whatever a gallery holds in larger pictures, by face map and with no detector."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from eigenfaces.errors import EigenfacesError, InputError
from eigenfaces.gallery.gallery import Gallery
from eigenfaces.imaging.annotate import Mark, annotate
from eigenfaces.imaging.decode import Picture, load_picture, resize
from eigenfaces.imaging.face import Face
from eigenfaces.models.face_map import FaceMap
from eigenfaces.models.face_search import MOST_PIXELS, search
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.matching import match_readings
from eigenfaces.recognition.reading import Reading
from eigenfaces.recognition.snapshot import until_current
from eigenfaces.runtime.parallel import ordered_map
from eigenfaces.sampling import thinned
from eigenfaces.sources.inputs import Images, Input, in_order

_MOST_CROPS = 600
# Past this share of the limit, a find also needs the gallery's own method to take it for a face.
_SURE = 0.95


class Find(NamedTuple):
    match: Match  # the box, and what the gallery's method makes of it
    distance: float | None  # from face space; None if nothing was found or the picture could not be read


@dataclass(frozen=True, eq=False)
class Located:
    """One picture's finds, the best first; or one `not_a_face` or `error` match with no box."""

    finds: list[Find]
    limit: float  # the distance within which a window counts as found
    size: tuple[int, int] | None = None  # the picture's width and height
    nearest: np.ndarray | None = field(default=None, repr=False)  # the map, reduced if the picture is large

    def to_json(self) -> list[dict[str, Any]]:
        """The lines of `locate --json`."""
        return [
            {**match.to_json(), "distance": distance, "limit": self.limit} for match, distance in self.finds
        ]

    def picture(self, suffix: str = ".png") -> bytes:
        """The map as a PNG or JPEG file, brighter nearer to face space, with the finds boxed."""
        if self.nearest is None or self.size is None:
            raise InputError(self.finds[0].match.message)
        closeness = np.interp(self.nearest / max(self.limit, 1e-3), (0.85, 1.5), (1, 0)) ** 2
        zoom = self.nearest.shape[1] / self.size[0]
        marks = [
            Mark([round(side * zoom) for side in match.box], match.name or "", match.outcome)
            for match, _ in self.finds
            if match.box
        ]
        return annotate(load_picture((255 * closeness).astype(np.uint8)), marks, suffix)


def locate(gallery: Gallery, images: Images, top: int | None = None) -> Iterator[Located]:
    """Search each picture for things like the gallery's crops. `top` asks for so many, however poor."""
    if top is not None and top < 1:
        raise InputError(f"top is {top}; ask for 1 or more")
    face_map, size = until_current(partial(_fit_map, gallery))
    return ordered_map(partial(_locate_in, gallery, face_map, size, top), in_order(images))


def _fit_map(gallery: Gallery) -> tuple[FaceMap, tuple[int, int]]:
    snapshot = gallery.snapshot()
    people = thinned(range(snapshot.templates.people), _MOST_CROPS)
    each = _MOST_CROPS // len(people)
    groups = [thinned(crops, each).copy() for crops in map(snapshot.album.crops_of, people)]
    height, width = groups[0].shape[1:]
    return FaceMap.fit(np.concatenate(groups), np.repeat(people, list(map(len, groups)))), (width, height)


def _locate_in(
    gallery: Gallery, face_map: FaceMap, size: tuple[int, int], top: int | None, item: Input
) -> Located:
    try:
        if item.problem or isinstance(item.image, Face):
            raise InputError(item.problem or f"{item.file}: is a face that is already cut out")
        picture = load_picture(item.image, item.file)
        grey = picture.grey_at((MOST_PIXELS / (picture.size[0] * picture.size[1])) ** 0.5)
    except EigenfacesError as error:
        return Located([Find(Match(item.file, None, "error", message=str(error)), None)], face_map.limit)
    found = search(face_map, grey, top)
    # A page may show one class many times, so each find is judged alone.
    readings = [Reading(item.file, [_cut(picture, grey, box, size)]) for box in found.boxes]
    matches = [match for (match,) in until_current(lambda: match_readings(gallery.snapshot(), readings))]
    finds = [Find(*pair) for pair in zip(matches, found.distances.tolist(), strict=True)]
    if not top:
        sure = _SURE * face_map.limit
        finds = [find for find in finds if find.match.outcome != "not_a_face" or (find.distance or 0) <= sure]
    nothing = [Find(Match(item.file, None, "not_a_face"), None)]
    return Located(finds or nothing, face_map.limit, picture.size, found.nearest)


def _cut(picture: Picture, grey: np.ndarray, box: np.ndarray, size: tuple[int, int]) -> Face:
    """`box` is in shares of the picture, of which `grey` may be a reduced copy."""
    corners = np.clip([box[:2], box[:2] + box[2:]], 0, 1)
    (left, top), (right, bottom) = np.rint(corners * grey.shape[::-1]).astype(int)
    low, high = np.rint(corners * picture.size).astype(int)
    return Face([*low.tolist(), *(high - low).tolist()], resize(grey[top:bottom, left:right], size))
