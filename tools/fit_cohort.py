"""Fit src/eigenfaces/features/{deep,local}_cohort.npz on the AT&T faces (AT&T Laboratories Cambridge).

    python -m tools.fit_cohort --data DATA

Each condition spoils or frames one of pictures 1 to 5 of all 40 people in the same way. Run
`tools.fit_strangers` afterwards, since its coefficients belong to these files.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image

from benchmarks import measure
from benchmarks.face_sets import FaceSets
from benchmarks.spoiling import Spoiler
from eigenfaces.features.cohort import cohort_path
from eigenfaces.features.local import LENGTH, describe
from eigenfaces.imaging import portrait
from eigenfaces.imaging.align import cut, similarity
from eigenfaces.imaging.decode import load_picture, resize
from eigenfaces.imaging.template import LANDMARKS, PHOTO_SIZE

_COMPONENTS = 40
# (kind, weakest, strongest, how many strengths, the fault in words)
_SPOILERS = [
    ("clean", 1, 1, 4, ""),
    ("blur", 1.2, 7, 12, "blurred"),
    ("motion", 6, 28, 12, "blurred"),
    ("zoom", 9, 36, 12, "blurred"),
    ("blocks", 10, 28, 3, "grainy"),
    ("noise", 12, 70, 7, "grainy"),
    ("compressed", 3, 12, 3, "grainy"),
    ("exposure", 0.03, 0.3, 8, "dark"),
    ("exposure", 2, 3.5, 2, "bright"),
    ("sunglasses", 0.85, 1.3, 14, "covered"),
    ("mask", 0.9, 1.25, 16, "covered"),
]
# Local features also meet crops of other framings: first whole portraits, then random ones.
_WHOLE, _REFRAMED = 16, 48
# Benchmarks and tuning use styles below this, so they meet other shapes of blur, glasses and mask.
_FIRST_STYLE = 1000
_SKIN = np.array([1.1, 0.88, 0.75])

Shot = tuple[np.ndarray, np.ndarray]  # an RGB picture and its face's landmarks


class Condition(NamedTuple):
    spoilers: list[Spoiler]
    fault: str


def conditions() -> list[Condition]:
    styles = iter(range(_FIRST_STYLE, 2 * _FIRST_STYLE))
    single = [
        Condition([Spoiler(kind, strength, next(styles))], fault)
        for kind, weakest, strongest, count, fault in _SPOILERS
        for strength in np.geomspace(weakest, strongest, count)
    ]
    return single + [
        Condition([Spoiler(cover, 1.05, next(styles)), Spoiler(kind, strength, next(styles))], "covered")
        for cover in ("sunglasses", "mask")
        for kind, strength in [("blur", 2.5), ("zoom", 22), ("noise", 25), ("exposure", 0.15), ("mask", 1)]
    ]


def spoilt(people: list[list[Shot]], condition: Condition, random: np.random.Generator) -> Iterator[Shot]:
    """One picture of each person. The AT&T faces are grey, so half of the conditions tint them."""
    tint = _SKIN if random.random() < 0.5 else 1
    for own in people:
        rgb, landmarks = own[random.integers(len(own))]
        rgb = np.clip(rgb * tint, 0, 255).astype(np.uint8)
        for spoiler in condition.spoilers:
            rgb = spoiler(rgb, landmarks)
        yield rgb, landmarks + random.normal(0, 0.8, landmarks.shape)


def crop_of(shot: Shot, scale: float = 1, drop: float = 0, width: int = PHOTO_SIZE[0]) -> np.ndarray:
    """The crop in which the face has this scale and lies so much lower, cut `width` wide and squeezed."""
    middle = LANDMARKS.mean(axis=0)
    landmarks = (LANDMARKS - middle) * scale + [middle[0] * width / PHOTO_SIZE[0], middle[1] + drop]
    picture = load_picture(Image.fromarray(shot[0]))
    return resize(cut(picture, similarity(landmarks, shot[1]), (width, PHOTO_SIZE[1])), PHOTO_SIZE)


def other_framings(people: list[list[Shot]], random: np.random.Generator) -> Iterator[tuple[np.ndarray, str]]:
    clear, *others = conditions()
    for number in range(_WHOLE + _REFRAMED):
        condition = clear if number % 3 == 0 else others[random.integers(len(others))]
        framing = random.uniform(0.5, 1.15), random.uniform(-12, 6), random.integers(76, 112)
        crops = [
            resize(shot[0][..., 1].copy(), PHOTO_SIZE) if number < _WHOLE else crop_of(shot, *framing)
            for shot in spoilt(people, condition, random)
        ]
        yield describe(np.array(crops)), condition.fault


def save(name: str, vectors: np.ndarray, faults: list[str], spanned: int, *, takes_out_means: bool) -> None:
    """Summarise unit vectors (c, people, d). The means are sought in the first `spanned` values."""
    basis = np.linalg.svd(vectors[..., :spanned].mean(axis=1), full_matrices=False)[2][:_COMPONENTS]
    weights = vectors[..., :spanned] @ basis.T
    if takes_out_means:  # as the scorer does before it compares
        vectors[..., :spanned] -= weights @ basis
        vectors /= np.linalg.norm(vectors, axis=-1, keepdims=True)
    pairs = (vectors @ vectors.mT)[:, *np.triu_indices(vectors.shape[1], 1)]
    high = pairs.mean(axis=1) + 2 * pairs.std(axis=1)
    np.savez(
        cohort_path(name),
        basis=basis.astype(np.float16),
        centres=weights.mean(axis=1),
        poorness=np.maximum(high - high[np.array(faults) == ""].mean(), 0),
        faults=faults,
        # Other cameras and people scatter more than AT&T's.
        variance=2 * weights.var(axis=1).mean(),
    )


def main() -> None:
    sets, random = FaceSets(measure.parser(__doc__).parse_args().data), np.random.default_rng(0)
    people = [
        [
            (np.array(Image.open(path).convert("RGB")), face.landmarks)
            for path in paths
            for face in sets.framing.faces(load_picture(path))[:1]
        ]
        for paths in sets.people("att", pattern="[1-5].pgm")
    ]
    deep, local = [], []
    for condition in conditions():
        shots = list(spoilt(people, condition, random))
        portraits = [portrait.from_picture(load_picture(Image.fromarray(rgb)), at) for rgb, at in shots]
        deep.append(sets.deep.vectors(sets.deep.describe(np.array(portraits))))
        local.append((describe(np.array([crop_of(shot) for shot in shots])), condition.fault))
    save("deep", np.array(deep), [fault for _, fault in local], deep[0].shape[1], takes_out_means=False)
    vectors, faults = zip(*local, *other_framings(people, random), strict=True)
    # A mean face is its own mirror image, so its antisymmetric half is 0.
    save("local", np.array(vectors), list(faults), LENGTH // 2, takes_out_means=True)


if __name__ == "__main__":
    main()
