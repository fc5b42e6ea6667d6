"""What a report shows of a gallery, worked out from its model and a bounded sample of its pictures."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from eigenfaces.calibration.audit import held_out_scores
from eigenfaces.errors import InputError
from eigenfaces.face_space import FaceSpace
from eigenfaces.gallery import Gallery
from eigenfaces.gallery.spaces import MOST_COMPONENTS
from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.linalg.solve import fit_eigenspace
from eigenfaces.models.scorer import Projection, Scorer
from eigenfaces.recognition.reading import as_wanted
from eigenfaces.recognition.snapshot import Snapshot, until_current
from eigenfaces.sampling import spaced
from eigenfaces.sources.inputs import Images

_MOST_PICTURES = 400
_MOST_PIXELS = 50_000_000
_FEWEST_EACH = 4
_OWN_SPACES = 3


class Spectrum(NamedTuple):
    """The variances along a space's directions, of which the first `kept` are used."""

    eigenvalues: np.ndarray
    kept: int
    total_variance: float

    @property
    def kept_share(self) -> float:
        return min(1.0, float(self.eigenvalues[: self.kept].sum()) / (self.total_variance or 1))

    @classmethod
    def of(cls, space: Eigenspace, kept: int | None = None) -> Self:
        count = len(space.basis)
        return cls(space.eigenvalues, count if kept is None else min(kept, count), space.total_variance)


@dataclass(frozen=True, eq=False)
class Overview:
    """One state of a gallery. Pass it to several plots in place of the gallery, and they share the work."""

    snapshot: Snapshot
    counts: dict[str, int]  # everybody's number of pictures
    sample: dict[str, np.ndarray]  # crops (n, h, w) of people spread evenly over the gallery
    vectors: dict[str, np.ndarray]  # what the scorer sees (n, d) of those crops
    portraits: dict[str, np.ndarray]  # a picture of each of them, as the method sees it
    own_spaces: dict[str, Eigenspace]  # if each person has a space: those of the most pictured, whole

    @classmethod
    def of(cls, source: "Gallery | Overview") -> "Overview":
        return source if isinstance(source, Overview) else until_current(lambda: cls._read(source))

    @classmethod
    def _read(cls, gallery: Gallery) -> Self:
        snapshot = gallery.snapshot()
        album, names = snapshot.album, snapshot.names
        extractor, scorer = snapshot.recogniser.extractor, snapshot.recogniser.scorer
        if (framing := snapshot.framing) is None:
            raise InputError(f"{gallery.path}: holds vectors, so it has no pictures to draw")
        counts = {person.name: person.images for person in gallery.people()}
        room = min(_MOST_PICTURES, max(3 * _FEWEST_EACH, _MOST_PIXELS // int(np.prod(framing.size))))
        is_whole = sum(counts.values()) <= room
        people = spaced(len(names), room if is_whole else room // _FEWEST_EACH)
        sample, vectors, portraits, own_spaces = {}, {}, {}, {}
        for person in people:
            name, faces = names[person], album.faces_of(person)
            chosen = spaced(len(faces), room if is_whole else room // len(people))
            sample[name] = np.array([faces[at].crop for at in chosen])
            features = (
                album.features_of(person)[chosen] if extractor.is_stored else extractor.describe(sample[name])
            )
            vectors[name] = extractor.vectors(features)
            portraits[name] = extractor.seen(as_wanted(extractor, framing, faces[0]))
        if scorer.face_space_components(of_one_person=True) is not None:
            for person in sorted(people, key=lambda person: -counts.get(names[person], 0))[:_OWN_SPACES]:
                own = snapshot.templates.vectors_of(person)
                own_spaces[names[person]] = fit_eigenspace(own[spaced(len(own), room)], room)
        return cls(snapshot, counts, sample, vectors, portraits, own_spaces)

    @property
    def scorer(self) -> Scorer:
        return self.snapshot.recogniser.scorer

    @property
    def is_of_pixels(self) -> bool:
        """Whether the method's own directions can be drawn as faces."""
        return self.snapshot.recogniser.extractor.is_pixels

    @property
    def uses_eigenfaces(self) -> bool:
        """Whether `space` takes part in the gallery's answers."""
        return self.is_of_pixels and self.scorer.shared_space() is not None

    @cached_property
    def projection(self) -> Projection | None:
        return self.scorer.projection()

    @cached_property
    def crops(self) -> np.ndarray:
        return np.concatenate(list(self.sample.values()))

    @cached_property
    def space(self) -> FaceSpace:
        """The method's own face space of pixels or, if it has none, one fitted to the sample."""
        own = self.scorer.shared_space() if self.is_of_pixels else None
        rows = self.crops.reshape(len(self.crops), -1)
        return FaceSpace(own or fit_eigenspace(rows, MOST_COMPONENTS), self.crops.shape[1:])

    @cached_property
    def most_pictured(self) -> list[str]:
        """The sample's people, those with most pictures first."""
        return sorted(self.sample, key=lambda name: -self.counts.get(name, 0))

    @cached_property
    def spectrum(self) -> Spectrum:
        """Of the space that the method uses. If each person has one, that of the most pictured."""
        if (space := self.scorer.shared_space()) is None:
            return Spectrum.of(self.own_spaces[self.most_pictured[0]], self.scorer.components)
        # The model stores only what it keeps. The rest can be had if these are the pictures it was fitted to.
        if self.projection and space.count == len(self.crops) > len(space.basis) + 1:
            whole = fit_eigenspace(np.concatenate(list(self.vectors.values())), space.count)
            if np.isclose(whole.total_variance, space.total_variance, rtol=1e-4):
                return Spectrum.of(whole, len(space.basis))
        return Spectrum.of(space)

    @property
    def direction(self) -> str:
        """What the axes of `positions` are called."""
        if self.projection and self.is_of_pixels:
            return "fisherface" if self.projection.is_discriminant else "eigenface"
        return "direction"

    @cached_property
    def positions(self) -> dict[str, np.ndarray]:
        """Each person's sampled pictures (n, 2) along the method's first two directions.

        Where it compares along none, they are the two in which these people differ most.
        """
        if self.projection:
            mean, basis = self.projection.mean, self.projection.basis[:2]
        else:
            drawn_in = [0.25 * own + 0.75 * own.mean(axis=0) for own in self.vectors.values()]
            space = fit_eigenspace(np.concatenate(drawn_in), 2)
            mean, basis = space.mean, space.basis
        basis = np.pad(basis, ((0, 2 - len(basis)), (0, 0)))
        return {name: (own - mean) @ basis.T for name, own in self.vectors.items()}

    @cached_property
    def held_out_scores(self) -> tuple[np.ndarray, np.ndarray]:
        """Of enrolled people's pictures against themselves, and of strangers against the nearest."""
        snapshot, components = self.snapshot, self.snapshot.settings.components
        return held_out_scores(
            snapshot.recogniser, snapshot.templates, snapshot.album.features_of, components
        )


Source: TypeAlias = Gallery | Overview | FaceSpace | Images


def space_of(source: Source) -> FaceSpace:
    """A gallery's face space, or one fitted to pictures: a folder, paths or a stack."""
    if isinstance(source, Gallery | Overview):
        return Overview.of(source).space
    return source if isinstance(source, FaceSpace) else FaceSpace.fit(source, MOST_COMPONENTS)
