"""What a report shows of a gallery, worked out from its model and a bounded sample of its pictures."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from eigenfaces.face_space import FaceSpace
from eigenfaces.gallery import Gallery
from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.linalg.solve import fit_eigenspace
from eigenfaces.models.eigenfaces import Eigenfaces
from eigenfaces.models.fisherfaces import Fisherfaces
from eigenfaces.models.local import Local
from eigenfaces.models.scorer import Scorer
from eigenfaces.models.subspaces import Subspaces
from eigenfaces.recognition.snapshot import Snapshot, until_current
from eigenfaces.sampling import spaced

_MOST_PICTURES = 400
_MOST_PIXELS = 50_000_000
_FEWEST_EACH = 4
_OWN_SPACES = 3
# As many as the slider can carry in a page of a few megabytes.
MOST_COMPONENTS = 200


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
    own_spaces: dict[str, Eigenspace]  # for `subspaces`: the whole subspaces of those with most pictures

    @classmethod
    def of(cls, source: "Gallery | Overview") -> "Overview":
        return source if isinstance(source, Overview) else until_current(lambda: cls._read(source))

    @classmethod
    def _read(cls, gallery: Gallery) -> Self:
        snapshot = gallery.snapshot()
        crops_of, names = snapshot.album.crops_of, snapshot.names
        counts = {person.name: person.images for person in gallery.people()}
        room = min(_MOST_PICTURES, max(3 * _FEWEST_EACH, _MOST_PIXELS // crops_of(0)[0].size))
        whole = sum(counts.values()) <= room
        people = spaced(len(names), room if whole else room // _FEWEST_EACH)
        sample = {}
        for person in people:
            crops = crops_of(person)
            sample[names[person]] = crops if whole else crops[spaced(len(crops), room // len(people))]
        own_spaces = {}
        if isinstance(snapshot.recogniser.scorer, Subspaces):
            for person in sorted(people, key=lambda person: -counts.get(names[person], 0))[:_OWN_SPACES]:
                crops = crops_of(person)
                own_spaces[names[person]] = fit_eigenspace(_rows(crops[spaced(len(crops), room)]), room)
        return cls(snapshot, counts, sample, own_spaces)

    @property
    def method(self) -> Scorer:
        return self.snapshot.recogniser.scorer

    @cached_property
    def crops(self) -> np.ndarray:
        return np.concatenate(list(self.sample.values()))

    @cached_property
    def space(self) -> FaceSpace:
        """The method's own face space of pixels or, if it has none, one fitted to the sample."""
        if isinstance(self.method, Eigenfaces):
            return FaceSpace(self.method.space, self.crops.shape[1:])
        return FaceSpace(fit_eigenspace(_rows(self.crops), MOST_COMPONENTS), self.crops.shape[1:])

    @cached_property
    def most_pictured(self) -> list[str]:
        """The sample's people, those with most pictures first."""
        return sorted(self.sample, key=lambda name: -self.counts.get(name, 0))

    @cached_property
    def spectrum(self) -> Spectrum:
        """Of the space that the method uses. For `subspaces`, of the person with most pictures."""
        if not isinstance(self.method, Eigenfaces | Local):
            return Spectrum.of(self.own_spaces[self.most_pictured[0]], self.method.components)
        space = self.method.space
        # The model stores only what it keeps. The rest can be had if these are the pictures it was fitted to.
        if isinstance(self.method, Eigenfaces) and space.count == len(self.crops) > len(space.basis) + 1:
            whole = fit_eigenspace(_rows(self.crops), space.count)
            if np.isclose(whole.total_variance, space.total_variance, rtol=1e-4):
                return Spectrum.of(whole, len(space.basis))
        return Spectrum.of(space)

    @cached_property
    def positions(self) -> dict[str, np.ndarray]:
        """Where each person's sampled pictures lie (n, 2) along two leading directions, or 0 without them."""
        method, space = self.method, self.space.eigenspace
        features = self.snapshot.recogniser.extractor.describe(self.crops)
        ends = np.cumsum([len(own) for own in self.sample.values()])[:-1]
        if isinstance(method, Local):
            # Its own leading directions are those that it plays down, such as a turn of the head.
            drawn_in = [0.25 * own + 0.75 * own.mean(axis=0) for own in np.split(features, ends)]
            space = fit_eigenspace(np.concatenate(drawn_in), 2)
        weights = space.project(features)
        if isinstance(method, Fisherfaces):
            weights = weights @ method.directions
        return dict(zip(self.sample, np.split(np.pad(weights, ((0, 0), (0, 2)))[:, :2], ends), strict=True))


def _rows(crops: np.ndarray) -> np.ndarray:
    return crops.reshape(len(crops), -1)
