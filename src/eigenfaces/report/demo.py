"""The demo: enrol some of the AT&T people, then ask about pictures that the gallery has not seen."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from eigenfaces.errors import EigenfacesError
from eigenfaces.gallery import Gallery, Match
from eigenfaces.imaging.decode import encode_png, load_picture
from eigenfaces.outputs import check_output, write_output
from eigenfaces.sources.att import att_faces
from eigenfaces.staging import staging_folder

CREDIT = "Faces: AT&T Laboratories Cambridge (Samaria and Harter, 1994)"
GALLERY = "demo.gallery"
# Whoever has this many undamaged pictures is enrolled from their first few; everybody else is a stranger.
_FEWEST_PICTURES, ENROLLED_EACH = 8, 5
# Each file waits for the disk, so they wait together.
_WRITERS = 16


class Question(NamedTuple):
    """A picture that was not enrolled, whom it shows, and the gallery's answer."""

    path: Path
    truth: str
    crop: np.ndarray
    match: Match


@dataclass(frozen=True, eq=False)
class Demo:
    method: str
    enrolled: dict[str, np.ndarray]  # each person's crops (n, h, w)
    unseen: list[Question]
    strangers: list[Question]
    not_faces: list[Question]

    def tallies(self) -> tuple[str, str, str]:
        """What became of the unseen pictures, the strangers and the pictures of no face."""
        right = sum(each.match.name == each.truth for each in self.unseen)
        refused, strangers, things = (
            sum(each.match.name is None for each in questions)
            for questions in (self.unseen, self.strangers, self.not_faces)
        )
        no_face = sum(each.match.outcome == "not_a_face" for each in self.not_faces)
        return (
            f"{right} of {len(self.unseen)} named rightly, {refused} refused, "
            f"{len(self.unseen) - right - refused} named wrongly",
            f"{strangers} of {len(self.strangers)} refused",
            f"{things} of {len(self.not_faces)} refused, {no_face} as not a face",
        )


def run_demo(folder: Path) -> Demo:
    """Leave the pictures and their gallery in `folder`. What an earlier run left there is replaced."""
    crops = {folder / path: crop for path, crop in _pictures().items()}

    def group(name: str) -> list[Path]:
        return [path for path in crops if path.relative_to(folder).parts[0] == name]

    people: dict[str, list[Path]] = {}
    for path in group("enrolled"):
        people.setdefault(path.parent.name, []).append(path)
    enrolled = {name: np.array([crops[path] for path in paths]) for name, paths in people.items()}

    is_ours = partial(_holds_only, enrolled)
    check_output(folder / GALLERY, is_ours)
    missing = [path for path, crop in crops.items() if not check_output(path, partial(_shows, crop)).exists()]
    with ThreadPoolExecutor(_WRITERS) as pool:
        list(pool.map(lambda path: write_output(path, encode_png(crops[path])), missing))

    with staging_folder(folder) as scratch:
        with Gallery(scratch / GALLERY, crops=True) as gallery:
            gallery.enroll_all(people)

            def ask(paths: list[Path]) -> list[Question]:
                answers = zip(paths, gallery.identify_all(paths), strict=True)
                return [Question(path, path.parent.name, crops[path], match) for path, match in answers]

            asked = (ask(group(name)) for name in ("unseen", "strangers", "not-faces"))
            demo = Demo(gallery.snapshot().settings.title, enrolled, *asked)
        write_output(folder / GALLERY, gallery.path.read_bytes(), is_ours)
    return demo


def _pictures() -> dict[str, np.ndarray]:
    pictures = {}
    for name, paths in att_faces().items():
        for at, path in enumerate(paths):
            kind = "enrolled" if at < ENROLLED_EACH else "unseen"
            kind = kind if len(paths) >= _FEWEST_PICTURES else "strangers"
            pictures[f"{kind}/{name}/{path.stem}.png"] = crop = load_picture(path).grey
    return pictures | {f"not-faces/{name}.png": each for name, each in _not_faces(*crop.shape).items()}


def _not_faces(height: int, width: int) -> dict[str, np.ndarray]:
    down, across = np.mgrid[:height, :width]
    grain = 7 * np.sin(down**2 * 1.7 + across**2 * 2.3 + down * across)
    course, along = down // 16, across + down // 16 % 2 * 20
    bricks = 95 + 25 * np.sin(course * 7 + along // 40 * 3)
    wall = np.where((down % 16 < 3) | (along % 40 < 3), 190, bricks)
    # A bright round thing on a dark ground, as a head is.
    x, y = (across - width / 2) / 38, (down - height / 2) / 38
    depth = np.sqrt(np.maximum(1 - x**2 - y**2, 0))
    ball = np.where(depth > 0, 90 + 120 * depth - 35 * (x + y), 45)
    return {
        name: (each + grain).clip(0, 255).astype(np.uint8) for name, each in (("wall", wall), ("ball", ball))
    }


def _shows(crop: np.ndarray, path: Path) -> bool:
    try:
        return np.array_equal(load_picture(path).grey, crop)
    except EigenfacesError:
        return False


def _holds_only(enrolled: dict[str, np.ndarray], path: Path) -> bool:
    """Whether this is the demo's gallery, with nothing that the user has added since."""
    try:
        with Gallery(path, create=False) as gallery:
            return bool(people := gallery.people()) and all(
                any(np.array_equal(picture.crop, crop) for crop in enrolled.get(person.name, ()))
                for person in people
                for picture in gallery.pictures(person.name)
            )
    except EigenfacesError:
        return False
