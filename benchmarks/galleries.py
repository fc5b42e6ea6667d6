"""Seeded galleries drawn from described faces, and what the product answers on them."""

from typing import NamedTuple

import numpy as np

from benchmarks.face_sets import FaceSet
from eigenfaces.calibration.decision import decide
from eigenfaces.calibration.recogniser import Recogniser, fit_recogniser
from eigenfaces.features.deep import DeepFeatures
from eigenfaces.features.registry import stored_extractor
from eigenfaces.imaging.framing import Framing
from eigenfaces.imaging.template import LANDMARKS, PHOTO_SIZE
from eigenfaces.methods import method_named
from eigenfaces.models.scorer import Templates
from eigenfaces.sampling import by_label

RATE = 0.01
NOBODY = -1
_FACES = Framing("crops", PHOTO_SIZE, PHOTO_SIZE, tuple(map(tuple, LANDMARKS / PHOTO_SIZE)))


class Pictures(NamedTuple):
    """Some of a set's pictures."""

    faces: FaceSet
    indices: np.ndarray

    def take(self, column: str) -> np.ndarray:
        return getattr(self.faces, column)[self.indices]


class Draw(NamedTuple):
    """A gallery's people, their other pictures, and strangers. Names past `watched` people do not count."""

    enrolled: list[Pictures]
    probes: Pictures
    truth: np.ndarray  # whom each probe shows
    strangers: Pictures
    watched: int

    def among(self, others: FaceSet, people: int, random: np.random.Generator) -> "Draw":
        """The same, with so many people of another set enrolled too."""
        more = draw(others, people, min(len(self.enrolled[0].indices), 4), random).enrolled
        return self._replace(enrolled=self.enrolled + more)


def draw(
    faces: FaceSet, people: int, pictures: int, random: np.random.Generator, strangers: int = 200
) -> Draw:
    """Up to so many people with so many pictures each. A picture with no face is a probe, never enrolled."""
    groups = by_label(np.arange(len(faces.labels)), faces.labels)
    enrolled, probes, rest = [], [], []
    for person in random.permutation(len(groups)):
        own = random.permutation(groups[person])
        chosen = own[faces.widths[own] > 0][:pictures]
        if len(enrolled) < people and len(chosen) == pictures:
            enrolled.append(Pictures(faces, chosen))
            probes.append(np.setdiff1d(own, chosen))
        else:
            rest.append(own)
    others = random.permutation(np.concatenate([np.empty(0, int), *rest]))[:strangers]
    truth = np.repeat(np.arange(len(probes)), [len(own) for own in probes])
    return Draw(
        enrolled, Pictures(faces, np.concatenate(probes)), truth, Pictures(faces, others), len(enrolled)
    )


def draws(faces: FaceSet, people: int, pictures: int, count: int, strangers: int = 200) -> list[Draw]:
    random = np.random.default_rng([people, pictures])
    return [draw(faces, people, pictures, random, strangers) for _ in range(count)]


def whole_draw(enrolled: FaceSet, probes: FaceSet, strangers: FaceSet | None = None) -> Draw:
    """A protocol: every face of one set is enrolled, and the probes' labels are the same people's."""
    found = np.flatnonzero(enrolled.widths)
    people = [Pictures(enrolled, own) for own in by_label(found, enrolled.labels[found])]
    assert len(people) == enrolled.labels[-1] + 1, "somebody has no picture with a face"
    others = Pictures(strangers or probes, np.arange(len(strangers.labels) if strangers else 0))
    return Draw(people, Pictures(probes, np.arange(len(probes.labels))), probes.labels, others, len(people))


def room_draws(clips: FaceSet, frames: int, count: int, random: np.random.Generator) -> list[Draw]:
    """Some frames of the first clip are enrolled. The second shows that person, and the rest others."""
    own, same, *others = by_label(np.arange(len(clips.labels)), clips.labels)
    asked = Pictures(clips, same), np.zeros_like(same), Pictures(clips, np.hstack(others))
    return [Draw([Pictures(clips, random.permutation(own)[:frames])], *asked, 1) for _ in range(count)]


class Fitted(NamedTuple):
    recogniser: Recogniser
    templates: Templates

    def answers(self, pictures: Pictures, rate: float = RATE) -> tuple[np.ndarray, np.ndarray]:
        """The name (n,) that each picture gets, and its nearest person (n,). Either may be `NOBODY`."""
        widths, features = pictures.take("widths"), pictures.take(self.recogniser.extractor.name)
        decisions = decide(self.recogniser.judge(features, self.templates, rate, widths.tolist()))
        answers = [(each.person if each.is_known else NOBODY, each.nearest) for each in decisions]
        names, nearest = np.where(widths > 0, np.transpose(answers), NOBODY)
        return names, nearest


def fit(method: str, enrolled: list[Pictures], features: str | None = None) -> Fitted:
    name = features or method_named(method).features[0]
    extractor, people = stored_extractor(name, bytes), [own.take(name) for own in enrolled]
    labels = np.repeat(np.arange(len(people)), [len(own) for own in people])
    crops = (
        None
        if isinstance(extractor, DeepFeatures)
        else np.concatenate([own.take("crops") for own in enrolled])
    )
    recogniser, rows = fit_recogniser(
        method, extractor, np.concatenate(people), labels, crops=crops, framing=_FACES
    )
    return Fitted(recogniser, Templates.stack(rows, lambda person: extractor.vectors(people[person])))


class Shares(NamedTuple):
    """Per cent of members' probes named right and nearest right, and of strangers' faces named."""

    members: float
    nearest: float
    strangers: float

    @classmethod
    def of(cls, *outcomes: list[np.ndarray]) -> "Shares":
        """From each gallery's true and false outcomes, for each of the three."""
        joined = (np.concatenate([np.empty(0), *parts]) for parts in outcomes)
        return cls(*(100 * each.sum() / max(len(each), 1) for each in joined))

    def __str__(self) -> str:
        return f"{self.members:.1f} / {self.strangers:.1f}"


def shares(method: str, drawn: list[Draw], features: str | None = None, rate: float = RATE) -> Shares:
    right, nearest, wrong = [], [], []
    for each in drawn:
        fitted = fit(method, each.enrolled, features)
        names, closest = fitted.answers(each.probes, rate)
        right.append(names == each.truth)
        nearest.append(closest == each.truth)
        if len(each.strangers.indices):
            names = fitted.answers(each.strangers, rate)[0][each.strangers.take("widths") > 0]
            wrong.append((names != NOBODY) & (names < each.watched))
    return Shares.of(right, nearest, wrong)
