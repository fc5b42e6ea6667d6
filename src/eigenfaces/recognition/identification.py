"""Answering for pictures: read their faces on threads, then judge them in batches."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from eigenfaces.errors import InputError
from eigenfaces.features.given import checked_vectors
from eigenfaces.imaging.decode import ImageLike
from eigenfaces.imaging.framing import Framing, decide_framing
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.matching import match_readings, match_vectors
from eigenfaces.recognition.reading import HOLDS_VECTORS, Reader, Reading, input_of
from eigenfaces.recognition.setup import sample_pictures
from eigenfaces.recognition.snapshot import Snapshot, until_current
from eigenfaces.sources.inputs import Input

_BATCH_PICTURES = 64


def reader_for(snapshot: Snapshot, inputs: Sequence[Input], **choice: Any) -> Reader:
    """Reads as this gallery does. One that is not set up yet decides from the inputs. See `Reader`."""
    if snapshot.framing:
        return Reader(snapshot.framing, snapshot.extractor, **choice)
    if snapshot.extractor:
        raise InputError(f"the gallery {HOLDS_VECTORS}")
    pictures, settings = sample_pictures(inputs), snapshot.settings
    # If none opens, any framing will do to report why.
    framing = decide_framing(pictures, settings.mode, settings.size) if pictures else Framing("crops", (1, 1))
    return Reader(framing, None, **choice)


def read_image(snapshot: Snapshot, image: ImageLike, box: Sequence[float] | None = None) -> Reading:
    """One picture's faces, or the one at `box`. Raises if it cannot be read."""
    item = input_of(image)
    return reader_for(snapshot, [item], box=box).read(item)


def answer(
    snapshot: Snapshot,
    image: ImageLike,
    top: int = 0,
    claim: str | None = None,
    box: Sequence[float] | None = None,
) -> list[Match]:
    """One match for each face of a picture, or one `not_a_face`."""
    person = None if claim is None else snapshot.index(claim)
    return match_readings(snapshot, [read_image(snapshot, image, box)], top, person)[0]


def best_match(matches: Sequence[Match]) -> Match:
    """Among one picture's matches for one claim, the one that supports it best."""
    return max(matches, key=lambda match: (match.outcome == "known", match.score))


def answer_vectors(snapshot: Snapshot, vectors: Any, top: int) -> list[Match]:
    """A match for each of the user's own vectors."""
    if snapshot.framing:
        raise InputError("the gallery holds pictures, so it cannot judge another model's vectors")
    return match_vectors(snapshot, checked_vectors(vectors, snapshot.length), top)


def answer_all(current: Callable[[], Snapshot], top: int, inputs: Sequence[Input]) -> Iterator[list[Match]]:
    """The matches of each input in turn. One that cannot be read gives an `error` match."""
    readings = reader_for(current(), inputs).read_all(inputs)
    while batch := list(islice(readings, _BATCH_PICTURES)):
        yield from until_current(lambda batch=batch: match_readings(current(), batch, top))
