"""Deep features: the 128 numbers that SFace (Zhong et al., 2021) gives for a face."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.features.cohort import Cohort, cohort_for
from eigenfaces.features.extractor import Extractor, GroupLimits, Mixture, Products
from eigenfaces.imaging import portrait
from eigenfaces.imaging.face import Face
from eigenfaces.imaging.networks import NETWORKS
from eigenfaces.imaging.sface import SFace

LENGTH = 128
_POORNESS_PER_LENGTH = 0.024
# Profiles and poor pictures give shorter features than this, and can be unlike their own person.
_TELLING_LENGTH = 9
# To see what a region adds to a score, squares of this side are covered in turn, half a side apart.
_COVER = 28


class DeepFeatures(Extractor):
    """A feature's length falls with the picture's quality, so it is kept; a scorer sees only its direction.

    `read_network` gives the network's file, and is not called until a face needs describing.
    """

    name = "deep"
    summary = "the network's 128 numbers for this face"
    description = (
        "Each face is aligned and shown, in colour, to SFace, a pretrained network that describes it by 128"
        " numbers. They change little with pose, light and age."
    )
    wants = "portrait"
    is_stored = True
    identity = f"sface-{NETWORKS['sface'].sha256[:16]}"
    least_width = 20
    few_people = 100  # a second opinion costs little on stored features
    mixture = Mixture(same_person=0.22, strangers=0.22, fewest_groups=2, least_group=1)
    same_shot = 0.5
    same_track = 0.4

    def __init__(self, read_network: Callable[[], bytes]) -> None:
        self._read_network = read_network
        self._sface: SFace | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return DeepFeatures, (self.network.__bytes__,)

    @property
    def network(self) -> bytes:
        return self._read_network()

    @property
    def cohort(self) -> Cohort:
        return cohort_for(self.name)

    def group_limits(self, are_detected: bool) -> GroupLimits:
        return GroupLimits(likeness=0.33, chance=0.033, poorness=0.16)

    def poorness_limit(self, features: np.ndarray) -> np.ndarray:
        return _POORNESS_PER_LENGTH * np.linalg.norm(features, axis=1)

    def telling_vectors(self, features: np.ndarray) -> np.ndarray:
        return self.vectors(features[np.linalg.norm(features, axis=1) >= _TELLING_LENGTH])

    def describe(self, images: np.ndarray) -> np.ndarray:
        return self._embed(portrait.centre(images)) if len(images) else np.empty((0, LENGTH), np.float32)

    def vectors(self, features: np.ndarray) -> np.ndarray:
        return features / np.linalg.norm(features, axis=-1, keepdims=True)

    def image(self, face: Face) -> np.ndarray:
        if face.portrait is None:
            raise InputError("deep features describe only faces")
        return face.portrait

    def seen(self, face: Face) -> np.ndarray:
        return portrait.centre(self.image(face)[None])[0]

    def regions(
        self, face: Face, products: Products, score: Callable[[np.ndarray], np.ndarray]
    ) -> np.ndarray:
        """How far the score falls when each region is covered. A network's score is no sum over pixels."""
        seen = self.seen(face)
        starts = range(0, len(seen) - _COVER + 1, _COVER // 2)
        covers = np.zeros((len(starts) ** 2, *seen.shape[:2]), bool)
        for cover, (top, left) in zip(covers, product(starts, starts), strict=True):
            cover[top : top + _COVER, left : left + _COVER] = True
        covered = np.where(covers[..., None], seen.mean(axis=(0, 1)).astype(np.uint8), seen)
        whole, *partial = score(self.vectors(self._embed(np.concatenate([seen[None], covered]))))
        return np.tensordot(whole - np.array(partial), covers, 1) / covers.sum(axis=0)

    def _embed(self, images: np.ndarray) -> np.ndarray:
        self._sface = self._sface or SFace(self.network)
        return self._sface.embed(images)
