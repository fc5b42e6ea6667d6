"""A gallery in memory: what `Gallery` would hold after enrolling the same pictures."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from eigenfaces.calibration.quality import flaws, shows_several_people
from eigenfaces.evaluation.cutting import Cut, stacked
from eigenfaces.gallery.intake import CHECKED_PICTURES
from eigenfaces.imaging.face import Face
from eigenfaces.recognition.reading import detected_widths
from eigenfaces.recognition.setup import Setup
from eigenfaces.recognition.snapshot import Snapshot
from eigenfaces.recognition.transient import fit_snapshot
from eigenfaces.sampling import thinned
from eigenfaces.sources.inputs import Failure

People = dict[Any, list[Cut]]


def admitted(cuts: Iterable[Cut], setup: Setup, failures: list[Failure]) -> People:
    """The pictures that a gallery would take, by person. Those that it would refuse go to `failures`."""
    extractor, cuts = setup.extractor, list(cuts)
    if not (cuts and setup.framing and setup.framing.landmarks) or extractor.is_pixels:
        return by_person(cuts, failures)
    found = flaws(extractor, stacked(cuts, extractor), detected_widths(faces_of(cuts)))
    flawed = {cut: flaw for cut, flaw in zip(cuts, found, strict=True) if flaw}
    failures += [_failure(cut, f"the face is {flaw}") for cut, flaw in flawed.items()]
    people = by_person((cut for cut in cuts if cut not in flawed), failures)
    for name, own in list(people.items()):
        if shows_several_people(extractor, stacked(thinned(own, CHECKED_PICTURES), extractor)):
            cause = f"the pictures under the name {name} show several people, so none was enrolled"
            failures.append(_failure(people.pop(name)[0], cause))
    return people


def by_person(cuts: Iterable[Cut], failures: list[Failure]) -> People:
    """Each name's distinct pictures in the gallery's order. One repeated under another name fails."""
    distinct: dict[bytes, Cut] = {}
    for cut in cuts:
        label, held = cut.sample.label, distinct.setdefault(cut.digest, cut).sample
        if label != held.label:
            cause = f"conflict: labelled {label}, but the same picture ({held.file}) is {held.label}"
            failures.append(_failure(cut, cause))
    people: People = {}
    for key in sorted(distinct):
        people.setdefault(distinct[key].sample.label, []).append(distinct[key])
    return people


def flattened(people: People) -> tuple[list[Cut], np.ndarray]:
    """Everybody's pictures, and their ascending labels (n,)."""
    labels = np.repeat(np.arange(len(people)), [len(own) for own in people.values()])
    return [cut for own in people.values() for cut in own], labels


def faces_of(cuts: Iterable[Cut]) -> list[Face]:
    return [cut.face for cut in cuts if cut.face]


def enrol(people: People, setup: Setup) -> Snapshot:
    """Fit and calibrate."""
    features = [stacked(own, setup.extractor) for own in people.values()]
    return fit_snapshot(setup, list(people), [faces_of(own) for own in people.values()], features)


def _failure(cut: Cut, cause: str) -> Failure:
    return Failure(cut.sample.file, f"{cut.sample.file}: {cause}")
