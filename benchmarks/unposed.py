"""Unposed photos: `deep` beside OpenCV's own YuNet and SFace recipe, the other methods on them, and speed."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import face_sets, library, measure, photo_speed
from benchmarks.face_sets import FaceSet, FaceSets, Part, People, listed
from benchmarks.galleries import NOBODY, Draw, Pictures, Shares, draws, shares, whole_draw
from benchmarks.measure import Row, at_least
from eigenfaces.evaluation import evaluate

# (set, people, pictures each, galleries drawn, the per cent of members that must be named)
CASES = [
    ("web", 1, 1, 400, 85),
    ("web", 2, 2, 200, 93),
    ("web", 5, 3, 100, 94),
    ("web", 25, 5, 20, 94),
    ("thumbnails", 25, 5, 20, 91),
    ("poses", 25, 5, 20, 99),
]
MOST_STRANGERS = 2
OPENCV_COSINE = 0.363


class MiddleFace:
    """A detector that keeps only the face nearest the middle, as is done for ours."""

    def __init__(self, detector: Any) -> None:
        self._detector, self.setInputSize = detector, detector.setInputSize

    def detect(self, image: np.ndarray) -> tuple[None, np.ndarray | None]:
        if (faces := self._detector.detect(image)[1]) is None:
            return None, None
        offsets = faces[:, :2] + faces[:, 2:4] / 2 - np.divide(image.shape[1::-1], 2)
        return None, faces[[np.hypot(*offsets.T).argmin()]]


class Comparison:
    """Each set as we describe it, and as OpenCV does."""

    def __init__(self, sets: FaceSets, with_opencv: bool) -> None:
        self.sets, self._with_opencv, self._paths = sets, with_opencv, dict[FaceSet, list[Path]]()
        self._loop = photo_speed.OpenCVLoop({})
        self._loop.detector = MiddleFace(self._loop.detector)
        self._vector = cache(lambda path: (self._loop.features(path) or [np.zeros(128)])[0])

    def faces(self, people: People) -> FaceSet:
        faces = self.sets.photos(people)
        self._paths[faces] = [path for own in people for path in own]
        return faces

    def opencv(self, drawn: list[Draw]) -> Shares:
        """OpenCV's recipe names a face that reaches a fixed cosine with any enrolled picture."""
        if not self._with_opencv:
            return Shares(np.nan, np.nan, np.nan)
        right, nearest, wrong = [], [], []
        for each in drawn:
            enrolled = [self._vectors(own) for own in each.enrolled]
            probes, strangers = (
                np.column_stack([(self._vectors(asked) @ own.T).max(axis=1) for own in enrolled])
                for asked in (each.probes, each.strangers)
            )
            nearest.append(np.where(probes.any(axis=1), probes.argmax(axis=1), NOBODY) == each.truth)
            right.append(nearest[-1] & (probes.max(axis=1) >= OPENCV_COSINE))
            wrong.append(strangers[strangers.any(axis=1)].max(axis=1) >= OPENCV_COSINE)
        return Shares.of(right, nearest, wrong)

    def _vectors(self, pictures: Pictures) -> np.ndarray:
        return np.reshape(
            [self._vector(self._paths[pictures.faces][at]) for at in pictures.indices], (-1, 128)
        )


def galleries(both: Comparison, part: Part) -> dict[str, tuple[list[Draw], float]]:
    """Each case's galleries and its goal."""
    sets = both.sets
    faces = {name: both.faces(sets.people(name, part)) for name in ("web", "thumbnails")}
    faces["poses"] = both.faces(sets.people("poses", part, "frontal*"))
    cases = {
        f"{name}, {people} x {pictures}": (draws(faces[name], people, pictures, count), goal)
        for name, people, pictures, count, goal in CASES
    }
    frontal, profiles = (sets.people("poses", part, pattern) for pattern in ("frontal*", "profile*"))
    enrolled = both.faces([paths[:5] for paths in frontal])
    cases["poses, profiles against 5 frontal: nearest right"] = (
        [whole_draw(enrolled, both.faces(profiles))],
        85,
    )
    lists = (listed(sets.data, "lfw-158", name).values() for name in ("enroll", "probe", "strangers"))
    cases["lfw-158"] = [whole_draw(*(both.faces(list(people)) for people in lists))], 98
    return cases


def deep_lines(both: Comparison, cases: dict[str, tuple[list[Draw], float]]) -> Iterator[list[str]]:
    for title, (drawn, goal) in cases.items():
        theirs, local, ours = both.opencv(drawn), shares("local", drawn[:40]), shares("deep", drawn)
        if title.endswith("nearest right"):
            cells, is_met = [f"{each.nearest:.1f}" for each in (theirs, local, ours)], ours.nearest >= goal
        else:
            cells = [str(each) for each in (theirs, local, ours)]
            is_met = ours.members >= goal and ours.strangers <= MOST_STRANGERS
        yield [title, *cells, f"≥ {goal}", "yes" if is_met else "NO"]


def other_rows(sets: FaceSets, part: Part, cases: dict[str, tuple[list[Draw], float]]) -> Iterator[Row]:
    for title in ("web, 5 x 3", "web, 25 x 5", "thumbnails, 25 x 5", "lfw-158"):
        drawn = cases[title][0][:20]
        deep, flats = shares("deep", drawn), shares("subspaces", drawn, "deep")
        work = f"subspaces on deep features, {title}: nearest right (named: {flats})"
        yield at_least(work, flats.nearest, round(deep.nearest - 2, 1), "%", f"deep {deep.nearest:.1f}%")
    yield at_least("local, lfw-158: named right", shares("local", cases["lfw-158"][0]).members, 65, "%")
    for name in ("web", "thumbnails", "poses", "lfw", "att", "yaleb"):
        people = [
            paths
            for paths in sets.people(name, "all" if name in ("att", "yaleb") else part)
            if len(paths) >= 8
        ]
        yield framing_row(
            name, {paths[0].parent.name: paths[:: len(paths) // 8][:8] for paths in people[:15]}
        )
    yield from library.grouping(sets.data)


def framing_row(name: str, people: dict[str, list[Path]]) -> Row:
    """The default method's nearest right when the product chooses between crops and photos, and when told."""
    chosen, crops, photos = (
        100 * evaluate(people, first=4, **mode).results[0].figures["rank_1"].value
        for mode in ({}, {"crops": True}, {"photos": True})
    )
    peer = f"crops {crops:.1f}%, photos {photos:.1f}%"
    return at_least(
        f"Crops or photos, {name}: nearest right", chosen, round(max(crops, photos) - 2, 1), "%", peer
    )


def main() -> None:
    options, parts = measure.parser(__doc__), ("opencv", "others", "speed")
    face_sets.add_options(options)
    face_sets.part_option(options)
    options.add_argument("--without", nargs="+", choices=parts, default=(), help="the parts to leave out")
    given = options.parse_args()
    sets = FaceSets(given.data, given.cache)
    both = Comparison(sets, "opencv" not in given.without)
    cases = galleries(both, given.part)
    print("Per cent of members' photos named right / per cent of strangers' faces named.\n")
    measure.print_table(("Set", "OpenCV", "local", "deep", "Target", "Met"), deep_lines(both, cases))
    if "others" not in given.without:
        print(flush=True)
        measure.report(other_rows(sets, given.part, cases))
    if "speed" not in given.without:
        print(flush=True)
        measure.report(photo_speed.rows(given.data))


if __name__ == "__main__":
    main()
