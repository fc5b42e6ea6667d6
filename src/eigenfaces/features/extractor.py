"""What every kind of features provides: from faces to the vectors that a scorer compares."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from eigenfaces.features.cohort import Cohort
from eigenfaces.imaging.face import Face
from eigenfaces.linalg.rows import Rows

# Pairs of vectors (d,) whose dot products add up to a score.
Products = Sequence[tuple[np.ndarray, np.ndarray]]


class Mixture(NamedTuple):
    """Pictures show several people if they fall into enough groups that are plainly unlike."""

    same_person: float  # the mean cosine at which groups join
    strangers: float  # the mean cosine between the groups must be lower
    fewest_groups: int
    least_group: int  # smaller groups do not count


class GroupLimits(NamedTuple):
    """When unlabelled faces are taken for one person; `models.clustering.cluster` explains the first two."""

    likeness: float
    chance: float
    poorness: float  # a face is left out if its faults may add this much to its cosine with a stranger


class Extractor(ABC):
    """Describes faces by numbers that depend on nothing fitted. Picklable and thread-safe."""

    name: ClassVar[str]
    # For explanations and reports: what is compared of a face, in a few words and in a sentence.
    summary: ClassVar[str] = "its own numbers"
    description: ClassVar[str] = "Each vector comes from a model of your own."
    # Which of a face's two images it reads.
    wants: ClassVar[Literal["crop", "portrait"]] = "crop"
    # Whether features take so long to compute that a gallery stores them.
    is_stored: ClassVar[bool] = False
    # Whether the features are the image itself, so that a vector can be drawn.
    is_pixels: ClassVar[bool] = False
    # A detected face that is narrower than this many pixels is too small to judge.
    least_width: ClassVar[int] = 0
    # With fewer people than this, a classical method asks for a second opinion; see `calibration.recogniser`.
    few_people: ClassVar[int] = 5
    # How to tell that one name's pictures show several people. None if these features cannot tell.
    mixture: ClassVar[Mixture | None] = None
    # Whether the plain cosine of two faces is too crude to group them by, unless they are whitened first.
    needs_whitening: ClassVar[bool] = False
    # In a video, a face reaches this cosine with one of its own earlier frames, and seldom with another's.
    same_shot: ClassVar[float] = 1
    # It keeps this cosine with its frames of seconds ago, however it turns. None if no cosine tells that.
    same_track: ClassVar[float | None] = None

    @property
    @abstractmethod
    def identity(self) -> str:
        """Its name and a hash of its weights. Features of different identities cannot be compared."""

    @property
    def network(self) -> bytes | None:
        """The file of its pretrained network, of which a gallery keeps a copy."""
        return None

    @property
    def cohort(self) -> Cohort | None:
        """What poor pictures do to these features, if that is known."""
        return None

    def poorness_limit(self, features: np.ndarray) -> np.ndarray | float:
        """The poorness (n,) at which a person's own pictures score little more than strangers' do."""
        return np.inf

    def group_limits(self, are_detected: bool) -> GroupLimits:
        """For faces that were detected in photos, or else for crops."""
        raise NotImplementedError

    def telling_vectors(self, features: np.ndarray) -> np.ndarray:
        """Vectors whose plain cosines tell people apart, for those of the pictures that are clear enough."""
        return self.vectors(features)

    @abstractmethod
    def describe(self, images: np.ndarray) -> np.ndarray:
        """The features (n, d) of grey crops (n, h, w) or of portraits (n, side, side, 3), as it `wants`."""

    def vectors(self, features: np.ndarray) -> np.ndarray:
        """What a scorer sees (n, d) of features (n, d)."""
        return features

    def image(self, face: Face) -> np.ndarray:
        return face.crop

    def describe_faces(self, faces: Sequence[Face]) -> np.ndarray:
        return self.describe(np.array([self.image(face) for face in faces]))

    def seen(self, face: Face) -> np.ndarray:
        """The part of a face that the features come from: uint8 (h, w) or (h, w, 3)."""
        return face.crop

    def regions(
        self, face: Face, products: Products, score: Callable[[np.ndarray], np.ndarray]
    ) -> np.ndarray:
        """Each pixel's part (h, w) of `seen` in a face's score for one person; higher speaks for them.

        `products` are the score's terms, and `score` gives the scores (n,) of other vectors (n, d).
        """
        raise NotImplementedError


@dataclass(frozen=True)
class Described:
    """The features of a stack of images, computed as they are read."""

    extractor: Extractor
    images: Rows

    @property
    def shape(self) -> tuple[int, ...]:
        return self.images.shape[0], self._blank.shape[1]

    @property
    def dtype(self) -> np.dtype:
        return self._blank.dtype

    @property
    def _blank(self) -> np.ndarray:
        return self.extractor.describe(np.empty((0, *self.images.shape[1:]), np.uint8))

    def __getitem__(self, index: slice | np.ndarray, /) -> np.ndarray:
        return self.extractor.describe(self.images[index])
