"""Sets of people whose pictures are found, cut and described once, by the product's own pipeline."""

import argparse
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from hashlib import sha256
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image

from benchmarks.spoiling import Spoiler
from eigenfaces.features.local import LocalFeatures
from eigenfaces.features.registry import new_extractor
from eigenfaces.imaging import portrait
from eigenfaces.imaging.decode import Picture, load_frame, load_picture, resize
from eigenfaces.imaging.face import Face
from eigenfaces.imaging.framing import decide_framing
from eigenfaces.imaging.networks import NETWORKS
from eigenfaces.imaging.template import LANDMARKS, PHOTO_SIZE
from eigenfaces.runtime.parallel import ordered_map

# Every third person of web, thumbnails and poses is for tuning, as are the LFW people outside lfw-158.
Part = Literal["tuning", "held out", "all"]
People = list[list[Path]]


class Spoiling(NamedTuple):
    """A spoiler, and whether it meets the cut face rather than the whole photo before detection."""

    spoiler: Spoiler
    on_crop: bool = False


@dataclass(frozen=True, eq=False)
class FaceSet:
    """One face for each of n pictures. Where none was found, the width is 0 and the rest means nothing."""

    labels: np.ndarray  # (n,) ascending
    widths: np.ndarray  # (n,)
    crops: np.ndarray  # (n, h, w)
    deep: np.ndarray  # (n, 128)

    @cached_property
    def local(self) -> np.ndarray:
        return LocalFeatures().describe(self.crops)

    @property
    def pixels(self) -> np.ndarray:
        return self.crops.reshape(len(self.crops), -1)


def add_options(options: argparse.ArgumentParser) -> None:
    options.add_argument("--cache", type=Path, help="a folder that keeps the cut faces between runs")


def part_option(options: argparse.ArgumentParser) -> None:
    """Adds `part`: the people held out of tuning, unless `--everybody` is given."""
    help_ = "also use the people on whom the thresholds were tuned"
    options.add_argument(
        "--everybody", dest="part", action="store_const", const="all", default="held out", help=help_
    )


def use_networks(data: Path) -> None:
    """Take the networks from the data folder, unless the environment names copies."""
    for network in NETWORKS.values():
        os.environ.setdefault(network.variable, str(data / "models" / network.file_name))


def listed(data: Path, protocol: str, part: str) -> dict[str, list[Path]]:
    """Each person's pictures in one of a protocol's lists."""
    folder, people = data / "protocols" / protocol, {}
    for line in (folder / f"{part}.csv").read_text().splitlines():
        path, name = line.split(";")
        people.setdefault(name, []).append((folder / path).resolve())
    return people


class FaceSets:
    """The pictures of the data folder."""

    def __init__(self, data: Path, cache: Path | None = None) -> None:
        use_networks(data)
        self.data, self._cache = data, cache
        self.framing, self.deep = decide_framing([], "photos"), new_extractor("deep")
        self._clean: dict[Path, Face | None] = {}

    def people(self, name: str, part: Part = "all", pattern: str = "*") -> People:
        folders = sorted((self.data / name).iterdir())
        if part != "all" and name == "lfw":
            members = listed(self.data, "lfw-158", "enroll")
            used = {*members, *listed(self.data, "lfw-158", "strangers")}
            is_tuning = part == "tuning"
            folders = [
                each for each in folders if (each.name not in used if is_tuning else each.name in members)
            ]
        elif part != "all":
            folders = [each for place, each in enumerate(folders) if (place % 3 == 0) == (part == "tuning")]
        return [paths for folder in folders if (paths := sorted(folder.glob(pattern)))]

    def photos(self, people: People, spoiling: Spoiling | None = None) -> FaceSet:
        """The face nearest the middle of each picture."""
        paths = [path for own in people for path in own]
        key = sha256(repr(([path.parts[-3:] for path in paths], spoiling)).encode()).hexdigest()[:16]
        file = self._cache and self._cache / f"{key}.npz"
        if file and file.exists():
            return FaceSet(**np.load(file))
        faces = self._described(_labels(people), ordered_map(partial(self._face, spoiling), paths))
        if file:
            file.parent.mkdir(exist_ok=True)
            np.savez(file, **vars(faces))
        return faces

    def whole(self, people: People) -> FaceSet:
        """Pictures taken whole, as in a gallery of crops. They have no deep features."""
        crops = np.array([resize(np.array(Image.open(path)), PHOTO_SIZE) for own in people for path in own])
        return FaceSet(_labels(people), np.full(len(crops), PHOTO_SIZE[0]), crops, np.empty((len(crops), 0)))

    def crowd(self, path: Path) -> FaceSet:
        """Every face of one photo, each a person."""
        faces = self.framing.faces(load_picture(path), "both")
        return self._described(np.arange(len(faces)), faces)

    def clips(self) -> FaceSet:
        """The highest face in every second frame, labelled by clip. A printed shirt can pass for a face."""
        from eigenfaces.imaging.video_file import VideoFile  # only this needs the video extra

        faces = []
        for name in ("again", "yes", "bird", "book"):  # the first two show one person
            with VideoFile(self.data / "video" / f"{name}.mkv") as video:
                frames = [load_frame(frame.pixels, name) for frame in video.frames()][::2]
            found = (self.framing.faces(frame, "both") for frame in frames)
            faces.append([min(each, key=lambda face: face.box[1]) for each in found if each])
        return self._described(_labels(faces), [face for own in faces for face in own])

    def _face(self, spoiling: Spoiling | None, path: Path) -> Face | None:
        if path not in self._clean:
            self._clean[path] = self._middle_face(load_picture(path))
        face = self._clean[path]
        if not (face and spoiling):
            return face
        if not spoiling.on_crop:
            spoilt = spoiling.spoiler(np.array(Image.open(path).convert("RGB")), face.landmarks)
            return self._middle_face(load_picture(Image.fromarray(spoilt)))
        crop = spoiling.spoiler(np.dstack([face.crop] * 3), LANDMARKS)[..., 1]
        return replace(face, crop=crop, portrait=spoiling.spoiler(face.portrait, portrait.LANDMARKS))

    def _middle_face(self, picture: Picture) -> Face | None:
        middle, faces = np.divide(picture.size, 2), self.framing.faces(picture, "both")
        return min(faces, key=lambda face: np.hypot(*(face.landmarks.mean(axis=0) - middle)), default=None)

    def _described(self, labels: np.ndarray, faces: Iterable[Face | None]) -> FaceSet:
        def describe(face: Face | None) -> tuple[int, np.ndarray, np.ndarray]:
            if face is None:
                return 0, np.zeros(PHOTO_SIZE[::-1], np.uint8), np.ones(128, np.float32)
            return face.box[2], face.crop, self.deep.describe_faces([face])[0]

        return FaceSet(labels, *map(np.array, zip(*ordered_map(describe, list(faces)), strict=True)))


def _labels(people: Sequence[Sequence[object]]) -> np.ndarray:
    return np.repeat(np.arange(len(people)), [len(own) for own in people])
