"""Answering for pictures: find the faces on threads, then judge them in batches."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

from eigenfaces.errors import EigenfacesError
from eigenfaces.imaging.decode import ImageLike, load_picture
from eigenfaces.imaging.framing import Face, decide_framing
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.snapshot import Snapshot, until_current
from eigenfaces.runtime.parallel import ordered_map
from eigenfaces.sources.inputs import Input

_BATCH_PICTURES = 64


def find_faces(snapshot: Snapshot, image: ImageLike, file: str | None = None) -> list[Face]:
    """The faces as this gallery cuts them. An empty gallery decides from the picture."""
    picture = load_picture(image, file)
    framing = snapshot.framing or decide_framing([picture], snapshot.settings.mode, snapshot.settings.size)
    return framing.faces(picture)


def answer(
    snapshot: Snapshot, image: ImageLike, file: str | None, top: int, claim: str | None
) -> list[Match]:
    """One match for each face of a picture, or one `not_a_face`."""
    person = None if claim is None else snapshot.index(claim)
    faces = [(file, face) for face in find_faces(snapshot, image)]
    return snapshot.matches(faces, top, person) or [Match(file, None, "not_a_face")]


def answer_all(current: Callable[[], Snapshot], top: int, inputs: Sequence[Input]) -> Iterator[list[Match]]:
    """The matches of each input in turn. One that cannot be read gives an `error` match."""
    framed = zip(inputs, ordered_map(partial(_faces_or_error, current()), inputs), strict=True)
    while batch := list(islice(framed, _BATCH_PICTURES)):
        faces = [(item.file, face) for item, found in batch if isinstance(found, list) for face in found]
        matches = iter(until_current(lambda faces=faces: current().matches(faces, top)))
        for item, found in batch:
            if isinstance(found, list):
                yield list(islice(matches, len(found))) or [Match(item.file, None, "not_a_face")]
            else:
                yield [Match(item.file, None, "error", message=found)]


def _faces_or_error(snapshot: Snapshot, item: Input) -> list[Face] | str:
    try:
        return item.problem or find_faces(snapshot, item.image, item.file)
    except EigenfacesError as error:
        return str(error)
