"""What `local` promises: strangers refused, people known, and no name for what is not a face."""

import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image

from benchmarks.accuracy_protocols import Protocol, protocol
from benchmarks.measure import Row, at_least, at_most
from eigenfaces import Gallery
from eigenfaces.sources.inputs import gather

DRAWS = 20
STRANGERS_A_DRAW = 200
# Protocol -> number of people -> the per cent of enrolled people's probes that must be named rightly.
KNOWN = {
    "att-open": {1: 80, 2: 80, 5: 80, 20: 85},
    "lfw-158": {1: None, 2: None, 5: None, 20: None, 158: 65},
}


def strangers(data: Path) -> Iterator[Row]:
    for name, targets in KNOWN.items():
        cases = [(1, 1, None), *((people, 5, target) for people, target in targets.items())]
        for people, pictures, target in cases:
            named, known = _drawn_galleries(protocol(data, name), people, pictures)
            gallery = f"{name}, gallery of {people} x {pictures}"
            yield at_most(f"Strangers named: {gallery}", named, 2, "%")
            work = f"Known and right: {gallery}"
            yield at_least(work, known, target, "%") if target else Row(work, f"{known:.4g}%")


def _drawn_galleries(source: Protocol, people: int, pictures: int) -> np.ndarray:
    """The mean per cent of strangers named and of probes named rightly, over seeded draws of people."""
    enrolled, probes = source.people, source.by_name(source.probes)
    random, results = np.random.default_rng(people), []
    if people == len(enrolled):
        results.append(source.result())
    else:
        # Whole shuffles, so that everybody is drawn about equally often.
        shuffles = [
            random.permutation(list(enrolled))[: len(enrolled) // people * people] for _ in range(DRAWS)
        ]
        for names in np.reshape(shuffles, (-1, people))[:DRAWS]:
            others = random.permutation(source.strangers)[:STRANGERS_A_DRAW].tolist()
            own = [index for name in names for index in list(enrolled[name])[:pictures]]
            results.append(source.run(own, others + [index for name in names for index in probes[name]]))
    shares = [[result.figures[key].value for key in ("strangers_named", "known_right")] for result in results]
    return 100 * np.mean(shares, axis=0)


def no_faces(data: Path) -> Iterator[Row]:
    paths = [picture.image for picture in gather(data / "no-faces").pictures]
    for name in ("att-open", "lfw-158"):
        with (
            tempfile.TemporaryDirectory() as folder,
            Gallery(Path(folder, "people.gallery"), method="local") as gallery,
        ):
            gallery.enroll_all(protocol(data, name).folder / "enroll.csv")
            forms = {"photos": paths}
            if gallery.framing.mode == "crops":
                size = gallery.framing.size
                forms["crops"] = [np.asarray(Image.open(path).convert("L").resize(size)) for path in paths]
            for form, images in forms.items():
                outcomes = [{match.outcome for match in gallery.identify(image)} for image in images]
                work = f"{len(images)} no-faces as {form}, {name} gallery"
                yield at_most(f"{work}: named", sum("known" in each for each in outcomes), 0)
                refused = 100 * np.mean([each == {"not_a_face"} for each in outcomes])
                yield at_least(f"{work}: not_a_face", refused, 97, "%")


def real_faces(data: Path) -> Iterator[Row]:
    for name in ("att-5", "att-1", "att-open", "yaleb-light", "lfw-158"):
        refused = protocol(data, name).result().figures["not_a_face"].value
        yield at_most(f"Real faces called not_a_face: {name}", 100 * refused, 2, "%")


def grown(data: Path) -> Iterator[Row]:
    source = protocol(data, "lfw-158")
    with (
        tempfile.TemporaryDirectory() as folder,
        Gallery(Path(folder, "people.gallery"), method="local") as gallery,
    ):
        with warnings.catch_warnings(action="ignore"):  # a few photos have no clear subject
            for name, own in source.by_name(source.enrolled).items():
                gallery.enroll(name, [source.pictures[index].image for index in own])
        if gallery.framing != source.framing:
            raise SystemExit("the first person's photos led to other crops than everybody's")
        cuts = [cut for cut in source.cuts(source.probes) if cut.face]
        matches = [gallery.identify(cut.face)[0] for cut in cuts]
    for key, field, title in (
        ("rank_1", "nearest", "nearest right"),
        ("known_right", "name", "known and right"),
    ):
        right = sum(
            getattr(match, field) == cut.sample.label for match, cut in zip(matches, cuts, strict=True)
        )
        at_once = source.result().figures[key].value
        work = f"lfw-158 grown a person at a time: {title}"
        yield _within(work, right / len(source.probes), "at once", at_once, 1)


def cascade(data: Path) -> Iterator[Row]:
    yunet = protocol(data, "lfw-158").result()
    with patch("eigenfaces.imaging.finder.network_file", return_value=None):
        source = Protocol(data, "lfw-158", ["local"])
        result, detector = source.result(), source.framing.detector
    ours, theirs = (each.figures["rank_1"].value for each in (result, yunet))
    yield _within(f"lfw-158 with the {detector}: nearest right", ours, "YuNet", theirs, 2)
    ours, theirs = (each.figures["identified_at_rate"].value for each in (result, yunet))
    yield Row(f"lfw-158 with the {detector}: right at 1% of strangers", f"{ours:.1%}", f"YuNet {theirs:.1%}")


def _within(work: str, ours: float, peer_name: str, peer: float, points: float) -> Row:
    met = bool(100 * (peer - ours) <= points)
    return Row(work, f"{ours:.1%}", f"{peer_name} {peer:.1%}", target=f"≤ {points} lower", met=met)
