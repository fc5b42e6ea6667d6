"""Enrolling: from labelled pictures and clips to people in the gallery."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import chain

import numpy as np

from eigenfaces.calibration.footprint import affordable_sample
from eigenfaces.errors import EigenfacesError, InputError
from eigenfaces.features.extractor import Described
from eigenfaces.gallery.enrolment_report import Enrolment
from eigenfaces.gallery.intake import Intake, Sample
from eigenfaces.gallery.model_update import HERE, Job, update_model
from eigenfaces.gallery.review import review
from eigenfaces.gallery.writer import Writer
from eigenfaces.imaging.framing import Framing
from eigenfaces.imaging.video import is_clip
from eigenfaces.methods import METHODS
from eigenfaces.recognition.reading import HOLDS_VECTORS, Reader, Reading, SubjectReader, unfit_to_enrol
from eigenfaces.recognition.setup import Setup, sample_pictures, set_up
from eigenfaces.recognition.snapshot import NO_RATE, until_current
from eigenfaces.sources.inputs import Failure, Images, Input, Inputs, gather
from eigenfaces.sources.names import clean_name
from eigenfaces.sources.naming import NamesFrom

NO_NAME = "nothing says who this is; give a name, or a folder with a sub-folder for each person"
# The features of more crops than this would not stay in memory until the fit, so it describes them itself.
_DESCRIBED_CROPS = 1400


def labelled(
    images: Images, report: Enrolment, name: str | None = None, names_from: NamesFrom | None = None
) -> list[Input]:
    """The pictures under `name`, or else their own labels. What cannot be listed goes into the report."""
    name, inputs = None if name is None else clean_name(name), []
    found, unnamed = _listed(images, report, names_from), defaultdict(list)
    for item in found.pictures:
        if label := name or item.label:
            inputs.append(item._replace(label=label))
        else:
            unnamed[found.unnamed.get(item.file, NO_NAME)].append(item.file)
    for cause, files in unnamed.items():
        report.failures += [Failure(file, f"{file}: {cause}") for file in files]
        report.unnamed += files
    return inputs


def unlabelled(images: Images, report: Enrolment) -> list[Input]:
    """The pictures as counter-examples."""
    return [item._replace(label=None) for item in _listed(images, report, None).pictures]


def enrol(
    writer: Writer,
    inputs: Sequence[Input],
    listing: Enrolment | None = None,
    job: Job = HERE,
    *,
    box: Sequence[float] | None = None,
    number: int | None = None,
    dry_run: bool = False,
    check_faces: bool = True,
) -> Enrolment:
    """Add each input to the person of its label, or as a counter-example. Its image may be a cut `Face`.

    `listing` holds what went wrong in listing the inputs. `box` or `number` picks a face of each photo.
    """

    def attempt() -> Enrolment:
        report = deepcopy(listing) or Enrolment()
        if (setup := writer.setup() or _first_setup(writer, inputs, report)) is None:
            return report
        if setup.framing is None:
            raise InputError(f"{writer.database.path}: {HOLDS_VECTORS}")
        _check_memory(inputs, setup, setup.framing, job.memory)
        stills = list(_with_stills(inputs, Reader(setup.framing, setup.extractor), report))
        choice = box if number is None else number
        intake = Intake(writer, setup, stills, report, choice, not dry_run, keeps_features=not job.memory)
        # Pixels cannot tell a poor picture or a second person from another light.
        can_check = setup.framing.landmarks is not None and not setup.extractor.is_pixels
        needs_features = setup.extractor.is_stored or setup.framing.mode == "photos"
        describes = can_check and (needs_features or len(stills) <= _DESCRIBED_CROPS)
        reader = SubjectReader(
            setup.framing, setup.extractor if describes else None, box, number, to_keep=True
        )
        _read(intake, reader, job)
        if not intake.is_empty:
            _commit(intake, job, keep=not dry_run, check_faces=can_check and check_faces)
            report.notes += [setup.notice] if setup.notice else []
        return report

    report = until_current(attempt)
    review(writer, report, [item.label for item in inputs if item.label], dry_run)
    return report


def set_up_for_photos(writer: Writer) -> str | None:
    """Make a new gallery one of photos, with nobody in it. Returns any notice of a fallback."""
    if writer.setup():
        return None
    settings = writer.settings()
    setup = set_up(replace(settings, mode=settings.mode or "photos"), [])
    with writer.change() as change:
        if change.extractor is None:
            change.adopt(setup, writer.options)
    return setup.notice


def _listed(images: Images, report: Enrolment, names_from: NamesFrom | None) -> Inputs:
    found = gather(images, names_from)
    report.failures += found.failures
    report.skipped += found.skipped
    return found


def _first_setup(writer: Writer, inputs: Sequence[Input], report: Enrolment) -> Setup | None:
    """None, with the causes in the report, if no picture opens."""
    people = [item for item in inputs if item.label] or inputs
    if pictures := sample_pictures(people):
        return set_up(writer.settings(), pictures)
    reader = Reader(Framing("crops", (1, 1)), None)
    unread = reader.read_all(_with_stills(inputs, reader, report))
    report.failures += [
        Failure(str(each.file), each.problem or f"{each.file}: was not read") for each in unread
    ]
    return None


def _with_stills(inputs: Iterable[Input], reader: Reader, report: Enrolment) -> Iterator[Input]:
    """The inputs, with each video clip replaced by its best faces."""
    for item in inputs:
        if not is_clip(item.image):
            yield item
            continue
        from eigenfaces.video.clips import best_stills

        try:
            for seconds, face in best_stills(item.file, reader.framing, reader.extractor):
                yield Input(face, f"{item.file} at {seconds:.1f} s", item.label)
        except EigenfacesError as error:
            report.failures.append(Failure(item.file, str(error)))


def _check_memory(inputs: Sequence[Input], setup: Setup, framing: Framing, memory: int | None) -> None:
    """Refuse, before any picture is read, an enrolment whose own people are too many to fit."""
    counts = np.array(list(Counter(item.label for item in inputs).values()), int)
    features = Described(setup.extractor, np.empty((0, *framing.size[::-1]), np.uint8))
    scorer = METHODS[str(setup.settings.method)].scorer_class()
    affordable_sample(scorer, counts, features, setup.settings.components, memory)


def _read(intake: Intake, reader: Reader, job: Job) -> None:
    inputs, todo = intake.inputs, intake.resume()
    people, others = (
        [index for index in todo if bool(inputs[index].label) is named] for named in (True, False)
    )
    readings = chain(
        job.workers.spread(reader.read_all, [inputs[index] for index in people]),
        job.workers.spread(
            replace(reader, box=None, number=None).read_all, [inputs[index] for index in others]
        ),
    )
    for done, (index, reading) in enumerate(zip(people + others, readings, strict=True), 1):
        item = inputs[index]
        if problem := reading.problem or _unfit(item, reading, reader):
            intake.report.failures.append(Failure(item.file, problem))
        else:
            features = None if reading.features is None else reading.features[0]
            intake.take(index, Sample.of(reading.faces[0], features, intake.setup))
        job.report("Reading", intake.report.resumed + done, len(inputs))
    if job.workers.is_remote:
        intake.stage()  # workers can read only what is committed


def _unfit(item: Input, reading: Reading, reader: Reader) -> str | None:
    """Why a face that was found cannot be enrolled."""
    if reading.faces[0].crop.shape != reader.framing.size[::-1]:
        return f"{item.file}: this face was cut for another gallery; enrol its photo instead"
    problem = unfit_to_enrol(reader.extractor, reading) if item.label and reader.extractor else None
    return problem and f"{item.file}: {problem}"


def _commit(intake: Intake, job: Job, *, keep: bool, check_faces: bool) -> None:
    options = intake.writer.options
    with intake.writer.change(keep=keep) as change:
        intake.admit(change, check_faces=check_faces)
        change.configure(options)
        # A first enrolment that adds nobody must not fix how the gallery reads pictures.
        change.must_refit |= not change.records.has_people()
        recogniser = update_model(change, job) if keep else None
        is_asked = "false_accept_rate" in options and change.settings.threshold is None
        if is_asked and recogniser and not recogniser.calibration.is_promised:
            raise InputError(NO_RATE)
