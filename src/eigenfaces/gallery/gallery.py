"""The gallery as programs use it."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.gallery import editing
from eigenfaces.gallery.change import Change, person_named
from eigenfaces.gallery.contents import EnrolledPicture, Person, list_faces, list_people, list_pictures
from eigenfaces.gallery.enrolment_report import Enrolment
from eigenfaces.gallery.model_update import Job, update_model
from eigenfaces.gallery.writer import Writer
from eigenfaces.imaging.decode import ImageLike
from eigenfaces.imaging.face import Face
from eigenfaces.imaging.framing import Framing
from eigenfaces.recognition.identification import answer, answer_all, answer_vectors, best_match
from eigenfaces.recognition.match import Match, by_photo
from eigenfaces.recognition.matching import match_readings, reading_of
from eigenfaces.recognition.reading import HOLDS_VECTORS
from eigenfaces.recognition.settings import DECISION_OPTIONS, checked, chosen_mode
from eigenfaces.recognition.setup import NO_NETWORK
from eigenfaces.recognition.snapshot import Snapshot, until_current
from eigenfaces.runtime.budget import parse_memory
from eigenfaces.runtime.progress import Progress
from eigenfaces.runtime.workers import workers_for
from eigenfaces.sources.inputs import Images, in_order

if TYPE_CHECKING:
    from eigenfaces.face_space import FaceSpace
    from eigenfaces.gallery.transfer import Transfer
    from eigenfaces.recognition.explanation import Explanation
    from eigenfaces.video.tracks import Track

Result = TypeVar("Result")


class Gallery:
    """People, their pictures and the model, in one file. Safe to share between threads and processes.

    Opens `path`, or creates it unless `create` is false; ":memory:" makes one that is never written to disk.
    The options are those of `eigenfaces enroll`; `crops=True` and `photos=True` stand for `--crops` and
    `--photos`. A `false_accept_rate` or `threshold` given for a gallery that exists holds for this object,
    and is stored if it enrols.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        method: str | None = None,
        features: str | None = None,
        crops: bool = False,
        photos: bool = False,
        size: tuple[int, int] | None = None,
        components: int | float | None = None,
        false_accept_rate: float | None = None,
        threshold: float | None = None,
        create: bool = True,
    ) -> None:
        self.path = Path(path)
        options = checked(
            method=method,
            features=features,
            mode=chosen_mode(crops, photos),
            size=size,
            components=components,
            false_accept_rate=false_accept_rate,
            threshold=threshold,
        )
        self.writer = Writer(self.path, options, create=create)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy in another process opens the same file.
        decision: dict[str, Any] = {name: self.writer.options.get(name) for name in DECISION_OPTIONS}
        return partial(Gallery, create=False, **decision), (self.writer.database.shared_location(),)

    def close(self) -> None:
        self.writer.database.close()

    @property
    def framing(self) -> Framing | None:
        """How pictures become crops. The first enrolment decides it."""
        with self.writer.database.read() as records:
            return self.writer.loader.framing(records.settings())

    def snapshot(self) -> Snapshot:
        """The present settings, names and model, which later changes leave as they are."""
        return self.writer.loader.snapshot()

    def enroll(
        self,
        name: str,
        images: Images,
        *,
        box: Sequence[float] | None = None,
        face: int | None = None,
        counter_examples: Images = (),
    ) -> Enrolment:
        """Add pictures of one person: paths, arrays or Pillow images.

        In a group photo, `box` picks a face, or `face` does by its number in `identify`'s order, from 1.
        Pictures that cannot be used give a warning while the rest are enrolled, or an error if none is left.
        """
        report = self._enrol({name: images}, counter_examples, Job(), box=box, number=face)
        messages = [problem.message for problem in report.problems]
        if not (report.added or report.duplicates or report.counter_examples):
            raise InputError("; ".join(messages[:5]) or f"no pictures of {name} were given")
        for message in messages + [NO_NETWORK] * (NO_NETWORK in report.notes):
            warnings.warn(message, stacklevel=2)
        return report

    def enroll_all(
        self,
        sources: Images | Mapping[str, Images],
        *,
        name: str | None = None,
        names_from: Literal["folder", "file"] | None = None,
        face: int | None = None,
        counter_examples: Images = (),
        dry_run: bool = False,
        cluster: Any = None,
        memory: int | str | None = None,
        progress: Progress | None = None,
    ) -> Enrolment:
        """Add many people in one change, from labelled folders and lists or from `{name: images}`.

        The result lists the pictures that cannot be used. After an interruption, the same call carries on.
        A `dry_run` reads and checks everything, and stores nothing.
        """
        people: Mapping[Any, Images] = sources if isinstance(sources, Mapping) else {name: sources}
        with workers_for(cluster) as workers:
            job = Job(workers, parse_memory(memory), progress)
            return self._enrol(people, counter_examples, job, names_from, number=face, dry_run=dry_run)

    def enroll_vectors(self, name: str, vectors: Any, *, counter_examples: Any = None) -> Enrolment:
        """Add one person's vectors (n, d) from a model of your own, to a gallery that holds only vectors."""
        from eigenfaces.gallery.vector_enrolment import enrol_vectors

        return enrol_vectors(self.writer, name, vectors, counter_examples)

    def identify(self, image: ImageLike, *, top: int = 0, box: Sequence[float] | None = None) -> list[Match]:
        """One match for each face, or for the one at `box`, or a single `not_a_face`.

        `top` also lists that many candidates.
        """
        return until_current(lambda: answer(self.snapshot(), image, top, box=box))

    def identify_all(
        self, sources: Images, *, top: int = 0, cluster: Any = None, progress: Progress | None = None
    ) -> Iterator[Match]:
        """The matches of many pictures, folders and lists, in order. A bad input gives an `error` match."""
        inputs = in_order(sources)
        with workers_for(cluster) as workers:
            for done, matches in enumerate(
                workers.spread(partial(answer_all, self.snapshot, top), inputs), 1
            ):
                yield from matches
                if progress:
                    progress("Identifying", done, len(inputs))

    def identify_vectors(self, vectors: Any, *, top: int = 0) -> list[Match]:
        """A match for each row of vectors (n, d), in a gallery of vectors."""
        return until_current(lambda: answer_vectors(self.snapshot(), vectors, top))

    def rematch(self, matches: Iterable[Match], *, top: int = 0) -> list[Match]:
        """Answer earlier matches again, as the gallery is now. Keep each photo's matches together."""
        photos = by_photo(matches)

        def again(snapshot: Snapshot) -> list[Match]:
            if snapshot.extractor and not snapshot.framing:
                raise InputError(f"the gallery {HOLDS_VECTORS}")
            readings = [reading_of(snapshot, photo) for photo in photos]
            return [match for found in match_readings(snapshot, readings, top) for match in found]

        return until_current(lambda: again(self.snapshot()))

    def verify(self, name: str, image: ImageLike) -> Match:
        """The face most like `name`, with its score for that person: `known` only if it is them."""
        return best_match(until_current(lambda: answer(self.snapshot(), image, claim=name)))

    def explain(self, image: ImageLike, *, name: str | None = None) -> "list[Explanation]":
        """The evidence behind each face's answer. With `name`, behind whether it is that person."""
        from eigenfaces.recognition.explaining import explain

        return until_current(lambda: explain(self.snapshot(), image, name))

    def face_space(self, name: str | None = None, n_components: int | float | None = None) -> "FaceSpace":
        """The mean and the eigenfaces of the gallery's crops, or of one person's."""
        from eigenfaces.gallery.spaces import face_space

        return until_current(lambda: face_space(self.snapshot(), name, n_components))

    def watch(
        self,
        source: Any,
        *,
        annotate: str | os.PathLike[str] | None = None,
        progress: Progress | None = None,
    ) -> "Iterator[Track]":
        """Follow the faces of video files, a camera or any iterable of frames, giving each track as it ends.

        `annotate` names a copy with boxes and names, which is written after the last track.
        """
        from eigenfaces.video.watching import watch

        return watch(self.snapshot, source, None if annotate is None else Path(annotate), progress)

    def learn(self, matches: Match | Iterable[Match]) -> list[Match]:
        """Add the nearly certain matches to their people, and open a person for each stranger who recurs.

        Returns the matches, with `learned` set on those that were added. `unlearn` takes them back.
        """
        from eigenfaces.gallery.learning import learn

        matches = [matches] if isinstance(matches, Match) else list(matches)
        return self._edit(lambda change: learn(change, self.snapshot(), matches))

    def unlearn(self, name: str | None = None, *, progress: Progress | None = None) -> int:
        """Erase what `learn` added, for one person or for everybody. Returns the count of pictures."""
        return self._edit(lambda change: editing.unlearn(change, name), progress)

    def people(self) -> list[Person]:
        """Everybody, by name."""
        with self.writer.database.read() as records:
            return list_people(records)

    def pictures(self, name: str) -> list[EnrolledPicture]:
        """One person's stored crops."""
        with self.writer.database.read() as records:
            return list_pictures(records, self.framing, person_named(records, name))

    def faces(self, name: str) -> dict[int, Face]:
        """One person's stored faces, with their portraits and places, by their pictures' ids."""
        with self.writer.database.read() as records:
            return list_faces(records, self.framing, person_named(records, name))

    def summary(self) -> dict[str, Any]:
        """The settings, the threshold and its basis, and the people and pictures that need a look."""
        from eigenfaces.gallery.summary import summarise

        return until_current(lambda: summarise(self.writer.database, self.snapshot()))

    def rename(self, name: str, new_name: str, *, merge: bool = False) -> None:
        """Change a name. With `merge`, the new name may be somebody else's, who gets the pictures."""
        self._edit(lambda change: editing.rename(change, name, new_name, merge))

    def move_picture(self, name: str, picture: int, to: str) -> None:
        """Give one of a person's pictures, by its id, to somebody else, who may be new."""
        self._edit(lambda change: editing.move_picture(change, name, picture, to))

    def forget(
        self,
        name: str | None,
        *,
        picture: int | Sequence[int] | None = None,
        progress: Progress | None = None,
    ) -> int:
        """Erase a person, or their pictures with these ids, from the file and the model. Returns the count.

        Without a name, the ids may be anybody's, or those of counter-examples.
        """
        ids = None if picture is None else np.ravel(picture).tolist()
        return self._edit(lambda change: editing.forget(change, name, ids), progress)

    def refit(
        self,
        *,
        method: str | None = None,
        features: str | None = None,
        components: int | float | None = None,
        false_accept_rate: float | None = None,
        threshold: float | None = None,
        cluster: Any = None,
        memory: int | str | None = None,
        progress: Progress | None = None,
    ) -> list[str]:
        """Fit and calibrate anew from the stored pictures, with any new settings, and repair any damage.

        Returns notes on what it changed beyond the model.
        """
        from eigenfaces.gallery.refitting import refit_with

        options = checked(
            method=method,
            features=features,
            components=components,
            false_accept_rate=false_accept_rate,
            threshold=threshold,
        )
        with workers_for(cluster) as workers:
            return refit_with(self.writer, options, Job(workers, parse_memory(memory), progress))

    def pack(self) -> "Transfer":
        """The settings, names, crops and networks: all that another gallery needs to answer alike."""
        from eigenfaces.gallery.transfer import pack

        with self.writer.database.read() as records:
            return pack(records)

    def unpack(self, transfer: "Transfer", *, progress: Progress | None = None) -> Enrolment:
        """Add what `pack` gave. A gallery that holds nobody yet takes its settings too."""
        from eigenfaces.gallery.transfer import unpack

        return until_current(lambda: unpack(self.writer, transfer, Job(progress=progress)))

    def _edit(self, step: Callable[[Change], Result], progress: Progress | None = None) -> Result:
        with self.writer.change() as change:
            result = step(change)
            update_model(change, Job(progress=progress))
        return result

    def _enrol(
        self,
        people: Mapping[Any, Images],
        counter_examples: Images,
        job: Job,
        names_from: Any = None,
        **how: Any,
    ) -> Enrolment:
        from eigenfaces.gallery.enrolment import enrol, labelled, unlabelled

        listing = Enrolment()
        inputs = [
            item for name, images in people.items() for item in labelled(images, listing, name, names_from)
        ]
        return enrol(self.writer, inputs + unlabelled(counter_examples, listing), listing, job, **how)
