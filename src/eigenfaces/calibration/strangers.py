"""What a stranger's face will score against a person, predicted from the quality of both sides' pictures.

threshold = (z + offset) · exp(Σ coefficient · term)

z is the normal quantile of the chance that one person may admit a stranger, so one model serves every rate
and size of gallery. `tools/fit_strangers.py` fits the offset and the coefficients for each extractor.
"""

import json
from dataclasses import dataclass
from functools import cache
from math import expm1, log1p
from pathlib import Path
from statistics import NormalDist

import numpy as np

from eigenfaces.features.cohort import Quality, cohort_path
from eigenfaces.models.cosine import FULL_PICTURES, WhitenedCosine
from eigenfaces.models.scorer import Scorer, Templates

# Only a copy of an enrolled picture scores more, and that is no stranger.
HIGHEST_THRESHOLD = 0.9
# More pictures than this for each component whiten no better.
_PICTURES_PER_COMPONENT = 8
# The length of a clear picture's deep features.
_CLEAR_LENGTH = 12
# About the least that the fit met. Lower values must not lower a threshold further.
_LEAST_OWN_PRODUCT = 0.1


def person_terms(scorer: WhitenedCosine, templates: Templates) -> dict[str, np.ndarray]:
    """The terms (p,) that depend on the person alone."""
    profiles = scorer.profiles(templates)
    quality, ones = scorer.cohort.quality(profiles.cohort_weights), np.ones(templates.people)
    size = ones * np.log(10 + min(scorer.pictures, _PICTURES_PER_COMPONENT * scorer.components))
    return {
        "constant": ones,
        # A larger gallery whitens away more of what strangers share with its people.
        "gallery": size,
        "gallery_squared": size**2,
        "poorness": quality.poorness,
        # Poor pictures give shorter deep features. Unit vectors have lost their length, so it is guessed.
        "shortness": np.where(profiles.length > 1.01, np.maximum(_CLEAR_LENGTH - profiles.length, 0), 1),
        "novelty": quality.novelty,
        "departure": quality.departure,
        # Pictures that agree closely share a room or a camera, as a stranger there would. One cannot tell.
        "agreement": np.clip(profiles.agreement, 0, 1),
        "single": profiles.pictures == 1,
        "fewness": 1 / np.minimum(profiles.pictures, FULL_PICTURES),
        "own_product": np.log(np.maximum(profiles.own_product, _LEAST_OWN_PRODUCT)),
    }


def pair_terms(faces: Quality, person: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The terms (n, p) that need both sides: a fault makes two faces alike only if both have it."""
    return {
        "shared_poorness": faces.poorness[:, None] * person["poorness"],
        "shared_novelty": faces.novelty[:, None] * person["novelty"],
        "shared_departure": np.minimum(faces.departure[:, None], person["departure"]),
    }


def normal_quantile(rate: float, people: int) -> float:
    """The z that each of so many people must demand, if `rate` of strangers may get any of their names."""
    return -NormalDist().inv_cdf(max(-expm1(log1p(-rate) / people), 1e-300))


@dataclass(frozen=True, eq=False)
class StrangerModel:
    offset: float
    coefficients: dict[str, float]  # by term
    clear_picture: list[float]  # the usual `Quality` of one

    def thresholds(
        self, scorer: Scorer, templates: Templates, rate: float, vectors: np.ndarray | None = None
    ) -> np.ndarray:
        """The scores (n, p) that faces (n, d) need. Without vectors, those (1, p) of a clear picture."""
        assert isinstance(scorer, WhitenedCosine)  # no other has a model of strangers
        if (self, scorer) not in templates.derived:
            terms = person_terms(scorer, templates)
            templates.derived[self, scorer] = terms, self._sum(terms)
        terms, person_sum = templates.derived[self, scorer]
        if vectors is None:
            faces = Quality(*np.array(self.clear_picture)[:, None])
        else:
            faces = scorer.cohort.quality(scorer.cohort_weights(vectors))
        scale = np.exp(person_sum + self._sum(pair_terms(faces, terms)))
        return np.minimum((normal_quantile(rate, templates.people) + self.offset) * scale, HIGHEST_THRESHOLD)

    def _sum(self, terms: dict[str, np.ndarray]) -> np.ndarray:
        parts = (self.coefficients[name] * term for name, term in terms.items() if name in self.coefficients)
        return np.asarray(sum(parts), np.float32)


def model_path(features: str) -> Path:
    return cohort_path(features).with_name(f"{features}_strangers.json")


@cache
def stranger_model(features: str) -> StrangerModel:
    """The model for the extractor with this name."""
    return StrangerModel(**json.loads(model_path(features).read_text()))
