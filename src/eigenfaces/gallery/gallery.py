"""The gallery as programs use it."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from eigenfaces.errors import InputError
from eigenfaces.gallery import editing
from eigenfaces.gallery.change import Change, check_fixed, person_named
from eigenfaces.gallery.contents import EnrolledPicture, Person, list_people, list_pictures
from eigenfaces.gallery.cutting import Applicant, first_framing, with_stills
from eigenfaces.gallery.enrolment import Enrolment, Intake, applicants_from, check_memory
from eigenfaces.imaging.decode import ImageLike
from eigenfaces.imaging.framing import Framing
from eigenfaces.recognition.identification import answer, answer_all
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.settings import DECISION_OPTIONS, Settings, checked, chosen_mode
from eigenfaces.recognition.snapshot import Snapshot, Snapshots, until_current
from eigenfaces.runtime.budget import parse_memory
from eigenfaces.runtime.progress import Progress
from eigenfaces.runtime.spreading import mapper_for, spread
from eigenfaces.runtime.threads import Mapper
from eigenfaces.sources.inputs import Images, file_of, in_order
from eigenfaces.sources.names import clean_name
from eigenfaces.store.database import Database

if TYPE_CHECKING:
    from eigenfaces.gallery.transfer import Transfer
    from eigenfaces.recognition.explanation import Explanation
    from eigenfaces.video.tracks import Track


class Gallery:
    """People, their pictures and the model, in one file. Safe to share between threads and processes.

    Opens `path`, or creates it unless `create` is false. The options are those of `eigenfaces enroll`;
    `crops=True` and `photos=True` stand for `--crops` and `--photos`. A `false_accept_rate` or `threshold`
    given for a gallery that exists holds for this object, and is stored if it enrols.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        method: str | None = None,
        crops: bool = False,
        photos: bool = False,
        size: tuple[int, int] | None = None,
        components: int | float | None = None,
        false_accept_rate: float | None = None,
        threshold: float | None = None,
        create: bool = True,
    ) -> None:
        self.path = Path(path)
        self._options = checked(
            {
                "method": method,
                "mode": chosen_mode(crops, photos),
                "size": size,
                "components": components,
                "false_accept_rate": false_accept_rate,
                "threshold": threshold,
            }
        )
        self._database = Database(self.path, create=create)
        self._snapshots = Snapshots(self._database, self._options)
        try:
            with self._database.read() as records:
                stored = records.settings()
                check_fixed(
                    records, Settings.from_stored(stored), self._snapshots.framing(stored), self._options
                )
            if create and self._options and not stored:
                with self._change() as change:
                    change.configure(self._options)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy in another process opens the same file.
        decision: dict[str, Any] = {name: self._options.get(name) for name in DECISION_OPTIONS}
        return partial(Gallery, create=False, **decision), (self._database.location,)

    def close(self) -> None:
        self._database.close()

    @property
    def framing(self) -> Framing | None:
        """How pictures become crops. The first enrolment decides it."""
        with self._database.read() as records:
            return self._snapshots.framing(records.settings())

    def snapshot(self) -> Snapshot:
        """The present settings, names and model, which later changes leave as they are."""
        return self._snapshots.current()

    def enroll(
        self, name: str, images: Images, *, box: Sequence[float] | None = None, counter_examples: Images = ()
    ) -> Enrolment:
        """Add pictures of one person: paths, arrays or Pillow images. `box` picks a face in a group photo.

        Pictures that cannot be used give a warning while the rest are enrolled, or an error if none is left.
        """
        report = Enrolment()
        applicants = [item._replace(box=box) for item in applicants_from(images, report, clean_name(name))]
        self._enrol(applicants + applicants_from(counter_examples, report, named=False), report)
        messages = [problem.message for problem in report.problems]
        if not (report.added or report.duplicates or report.counter_examples):
            raise InputError("; ".join(messages[:5]) or f"no pictures of {name} were given")
        for message in messages:
            warnings.warn(message, stacklevel=2)
        return report

    def enroll_all(
        self,
        sources: Images | Mapping[str, Images],
        *,
        name: str | None = None,
        counter_examples: Images = (),
        cluster: Any = None,
        memory: int | str | None = None,
        progress: Progress | None = None,
    ) -> Enrolment:
        """Add many people in one change, from labelled folders and lists or from `{name: images}`.

        The result lists the pictures that cannot be used. After an interruption, the same call carries on.
        """
        report, applicants = Enrolment(), []
        for label, images in sources.items() if isinstance(sources, Mapping) else [(name, sources)]:
            applicants += applicants_from(images, report, label)
        applicants += applicants_from(counter_examples, report, named=False)
        with mapper_for(cluster) as mapper:
            self._enrol(applicants, report, mapper, parse_memory(memory), progress)
        return report

    def identify(self, image: ImageLike, *, top: int = 0) -> list[Match]:
        """One match for each face, or a single `not_a_face`. `top` also lists that many candidates."""
        return until_current(lambda: answer(self.snapshot(), image, file_of(image), top, None))

    def identify_all(
        self, sources: Images, *, top: int = 0, cluster: Any = None, progress: Progress | None = None
    ) -> Iterator[Match]:
        """The matches of many pictures, folders and lists, in order. A bad input gives an `error` match."""
        inputs = in_order(sources)
        with mapper_for(cluster) as mapper:
            answers = spread(partial(answer_all, self.snapshot, top), inputs, mapper)
            for done, matches in enumerate(answers, 1):
                yield from matches
                if progress:
                    progress("Identifying", done, len(inputs))

    def verify(self, name: str, image: ImageLike) -> Match:
        """The face most like `name`, with its score for that person: `known` only if it is them."""
        matches = until_current(lambda: answer(self.snapshot(), image, file_of(image), 0, name))
        return max(matches, key=lambda match: (match.outcome == "known", match.score))

    def explain(self, image: ImageLike, *, name: str | None = None) -> "list[Explanation]":
        """The evidence behind each face's answer. With `name`, behind whether it is that person."""
        from eigenfaces.recognition.explanation import explain

        return explain(self, image, name=name)

    def watch(
        self,
        source: str | os.PathLike[str] | int,
        *,
        annotate: str | os.PathLike[str] | None = None,
        progress: Progress | None = None,
    ) -> "Iterator[Track]":
        """Follow the faces of a video file or a camera, giving each track as it ends.

        `annotate` names a copy with boxes and names, which is written after the last track.
        """
        from eigenfaces.video.watching import watch

        return watch(self.snapshot, source, None if annotate is None else Path(annotate), progress)

    def learn(self, matches: Iterable[Match]) -> list[Match]:
        """Add the confident matches to their people, and open a person for each stranger who recurs.

        Returns the matches, with `learned` set on those that were added. `unlearn` takes them back.
        """
        from eigenfaces.gallery.learning import learn

        matches = list(matches)
        with self._change() as change:
            return learn(change, self.snapshot(), matches)

    def unlearn(self, name: str | None = None, *, progress: Progress | None = None) -> int:
        """Erase what `learn` added, for one person or for everybody. Returns the count of pictures."""
        with self._change(progress=progress) as change:
            return editing.unlearn(change, name)

    def people(self) -> list[Person]:
        """Everybody, by name."""
        with self._database.read() as records:
            return list_people(records)

    def pictures(self, name: str) -> list[EnrolledPicture]:
        """One person's stored crops."""
        with self._database.read() as records:
            return list_pictures(records, self._snapshots, person_named(records, name))

    def summary(self) -> dict[str, Any]:
        """The settings, the threshold and its basis, and the people and pictures that need a look."""
        from eigenfaces.gallery.summary import summarise

        return until_current(lambda: summarise(self._database, self.snapshot()))

    def rename(self, name: str, new_name: str, *, merge: bool = False) -> None:
        """Change a name. With `merge`, the new name may be somebody else's, who gets the pictures."""
        with self._change() as change:
            editing.rename(change, name, new_name, merge)

    def forget(self, name: str, *, picture: int | None = None, progress: Progress | None = None) -> int:
        """Erase a person, or their picture with this id, from the file and the model. Returns the count."""
        with self._change(progress=progress) as change:
            return editing.forget(change, name, picture)

    def refit(
        self,
        *,
        method: str | None = None,
        components: int | float | None = None,
        false_accept_rate: float | None = None,
        threshold: float | None = None,
        cluster: Any = None,
        memory: int | str | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Fit and calibrate anew from the stored crops, with any new settings."""
        options = checked(
            {
                "method": method,
                "components": components,
                "false_accept_rate": false_accept_rate,
                "threshold": threshold,
            }
        )
        with mapper_for(cluster) as mapper, self._change(mapper, parse_memory(memory), progress) as change:
            outranked = change.reconfigure(options)
        self._options = {name: value for name, value in self._options.items() if name not in outranked}
        self._snapshots = Snapshots(self._database, self._options)

    def pack(self) -> "Transfer":
        """The settings, names and crops: all that another gallery needs to answer alike."""
        from eigenfaces.gallery.transfer import pack

        with self._database.read() as records:
            return pack(records, self._snapshots)

    def unpack(self, transfer: "Transfer", *, progress: Progress | None = None) -> Enrolment:
        """Add what `pack` gave. A gallery that holds nobody yet takes its settings too."""
        from eigenfaces.gallery.transfer import unpack

        return until_current(
            lambda: unpack(transfer, self._database, partial(self._change, progress=progress), self.framing)
        )

    @contextmanager
    def _change(
        self, mapper: Mapper = map, memory: int | None = None, progress: Progress | None = None
    ) -> Iterator[Change]:
        with self._database.write() as records:
            change = Change(records, self._snapshots)
            yield change
            change.finish(mapper, memory, progress)

    def _enrol(
        self,
        applicants: list[Applicant],
        report: Enrolment,
        mapper: Mapper = map,
        memory: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        listing_failures = len(report.failures)

        def attempt() -> None:
            del report.failures[listing_failures:]
            with self._database.read() as records:
                stored = records.settings()
            settings = Settings.from_stored(stored).with_options(self._options)
            framing = self._snapshots.framing(stored) or first_framing(applicants, settings)
            if framing:
                check_memory(applicants, framing, settings, memory)
            stills = list(with_stills(applicants, framing, report.failures))
            intake = Intake(self._database, self._change, framing, stills, report)
            if intake.prepare(mapper, progress):
                with self._change(mapper, memory, progress) as change:
                    change.configure(self._options)
                    intake.admit(change)

        until_current(attempt)
