"""A gallery in memory: what `Gallery` would hold after enrolling the same pictures."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from eigenfaces.calibration.recogniser import fit_recogniser
from eigenfaces.evaluation.cutting import Cut
from eigenfaces.models.scorer import Templates
from eigenfaces.recognition.settings import Settings
from eigenfaces.recognition.snapshot import Snapshot
from eigenfaces.sampling import by_label
from eigenfaces.sources.inputs import Failure

People = dict[Any, list[Cut]]


def by_person(cuts: Iterable[Cut]) -> tuple[People, list[Failure]]:
    """Each name's distinct crops in the gallery's order, and those repeated under another name."""
    distinct: dict[bytes, Cut] = {}
    conflicts = []
    for cut in cuts:
        (file, label, _), held = cut.sample, distinct.setdefault(cut.digest, cut).sample
        if label != held.label:
            message = (
                f"{file}: conflict: labelled {label}, but the same picture ({held.file}) is {held.label}"
            )
            conflicts.append(Failure(file, message))
    people: People = {}
    for key in sorted(distinct):
        people.setdefault(distinct[key].sample.label, []).append(distinct[key])
    return people, conflicts


def flattened(people: People) -> tuple[list[Cut], np.ndarray]:
    """Everybody's pictures, and their ascending labels (n,)."""
    labels = np.repeat(np.arange(len(people)), [len(own) for own in people.values()])
    return [cut for own in people.values() for cut in own], labels


def enrol(people: People, settings: Settings) -> Snapshot:
    """Fit and calibrate. The snapshot judges crops; it has no framing."""
    cuts, labels = flattened(people)
    crops = np.array([cut.sample.crop for cut in cuts])
    recogniser, rows = fit_recogniser(settings.method, crops, labels, components=settings.components)
    own = by_label(crops, labels)
    return Snapshot(settings, list(people), None, (recogniser, Templates.stack(rows, own.__getitem__)))
