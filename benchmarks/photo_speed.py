"""Photos to names with the deep method, beside OpenCV's own YuNet and SFace loop, and editing a gallery."""

import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks.measure import Row, at_least, faster, median_time, parser, report
from eigenfaces import Gallery
from eigenfaces.imaging.networks import NETWORKS

PEOPLE, ENROLLED = 40, 5
# The size of the photos, and how many of them a round reads.
SIZES = {"250x250": ((250, 250), 120), "640x480": ((640, 480), 60), "12 MP": ((4032, 3024), 16)}
ROUNDS = 3


class OpenCVLoop:
    """imread, a resize to 640 pixels at most, YuNet, alignCrop, SFace and the nearest enrolled picture."""

    def __init__(self, people: dict[str, list[Path]]) -> None:
        yunet, sface = (os.environ[NETWORKS[name].variable] for name in ("yunet", "sface"))
        self.detector = cv2.FaceDetectorYN.create(yunet, "", (320, 320), 0.8)
        self.aligner = cv2.FaceRecognizerSF.create(sface, "")
        # `FaceRecognizerSF.feature` cannot run this file, which lists more inputs than one.
        self.network = cv2.dnn.readNetFromONNX(sface)
        known = [(name, self.features(path)) for name, paths in people.items() for path in paths]
        self.names = [name for name, features in known if features]
        self.vectors = np.array([features[0] for _, features in known if features])

    def features(self, path: Path) -> list[np.ndarray]:
        image = cv2.imread(str(path))
        if (scale := 640 / max(image.shape)) < 1:
            image = cv2.resize(image, None, fx=scale, fy=scale)
        self.detector.setInputSize(image.shape[1::-1])
        faces, features = self.detector.detect(image)[1], []
        for face in () if faces is None else faces:
            self.network.setInput(
                cv2.dnn.blobFromImage(self.aligner.alignCrop(image, face), swapRB=True), "data"
            )
            feature = self.network.forward()[0]
            features.append(feature / np.linalg.norm(feature))
        return features

    def identify(self, path: Path) -> list[str | None]:
        cosines = [self.vectors @ feature for feature in self.features(path)]
        return [self.names[row.argmax()] if row.max() >= 0.363 else None for row in cosines]


def photo(head: Path, scenery: Path, size: tuple[int, int], noise: np.ndarray) -> Image.Image:
    """A head shot before scenery, with a sensor's noise so that it decodes as slowly as a real photo."""
    canvas = Image.open(scenery).convert("RGB").resize(size, Image.Resampling.BILINEAR)
    shot = Image.open(head).convert("RGB")
    height = size[1] * 3 // 5
    shot = shot.resize((shot.width * height // shot.height, height), Image.Resampling.BILINEAR)
    canvas.paste(shot, ((size[0] - shot.width) // 2, size[1] // 6))
    pixels = np.asarray(canvas)
    return Image.fromarray(pixels - pixels // 16 + noise)


def members(data: Path) -> dict[str, list[Path]]:
    return {folder.name: sorted(folder.iterdir()) for folder in sorted((data / "web").iterdir())[:PEOPLE]}


def write_photos(data: Path, folder: Path) -> None:
    """For each size, a folder of the members' other pictures, named after the person shown."""
    people, scenery = list(members(data).items()), sorted((data / "no-faces").glob("*.jpg"))
    for label, (size, count) in SIZES.items():
        (folder / label).mkdir()
        noise = np.random.default_rng(0).integers(0, 12, (size[1], size[0], 3), np.uint8)
        for number in range(count):
            name, paths = people[number % PEOPLE]
            made = photo(paths[ENROLLED + number // PEOPLE], scenery[number % len(scenery)], size, noise)
            made.save(folder / label / f"{name}.{number}.jpg", quality=92)


def in_turn(works: Sequence[Callable[[], object]]) -> list[float]:
    """Each work's median seconds. They take turns, so that a busy spell of the machine slows all alike."""
    for work in works:
        work()
    rounds = [[median_time(work, 1, warm_up=False) for work in works] for _ in range(ROUNDS)]
    return np.median(rounds, axis=0).tolist()


def each(identify: Callable[[Path], object], paths: list[Path]) -> list[object]:
    return [identify(path) for path in paths]


def runtime_rows(data: Path, folder: Path, is_fast: bool) -> list[Row]:
    """Run in a process of its own, since a process keeps the runtime that it first loaded."""
    if not is_fast:
        sys.modules["openvino"] = None
    runtime = "with `fast`" if is_fast else "without `fast`"
    people = {name: paths[:ENROLLED] for name, paths in members(data).items()}
    peer, found = OpenCVLoop(people), []
    with Gallery(folder / f"{is_fast}.gallery", method="deep") as gallery:
        gallery.enroll_all(people)
        for label in SIZES:
            paths = sorted((folder / label).iterdir())
            works = [
                partial(each, peer.identify, paths),
                lambda paths=paths: list(gallery.identify_all(paths)),
                partial(each, gallery.identify, paths),
            ]
            loop, many, one = (seconds / len(paths) for seconds in in_turn(works))
            found.append(faster(f"Many files, {label}, {runtime}", many, "OpenCV", loop, 2 if is_fast else 1))
            found.append(
                faster(f"One `identify`, {label}, {runtime}", one, "OpenCV", loop, 1.2 if is_fast else None)
            )
            if is_fast:
                named = sum(
                    Path(match.file).name.startswith(f"{match.name}.")
                    for match in gallery.identify_all(paths)
                )
                found.append(at_least(f"Named right, {label}", 100 * named / len(paths), 80, "%"))
    return found


def editing_rows(data: Path, folder: Path) -> Iterator[Row]:
    """Adding and forgetting one picture, beside enrolling the gallery's 200."""
    people = members(data)
    whole, adding, forgetting = [], [], []
    for number, (name, paths) in enumerate(list(people.items())[:3]):
        with Gallery(folder / f"edited{number}.gallery", method="deep") as gallery:
            start = time.perf_counter()
            gallery.enroll_all({person: files[:ENROLLED] for person, files in people.items()})
            whole.append(time.perf_counter() - start)
            for path in paths[ENROLLED : ENROLLED + 3]:
                adding.append(median_time(partial(gallery.enroll, name, path), 1, warm_up=False))
                forget = partial(gallery.forget, name, picture=max(gallery.faces(name)))
                forgetting.append(median_time(forget, 1, warm_up=False))
    for work, times in (("Add", adding), ("Forget", forgetting)):
        title = f"{work} one picture among {PEOPLE * ENROLLED}"
        yield faster(title, statistics.median(times), "enrolling them", statistics.median(whole), 10)


def rows(data: Path) -> Iterator[Row]:
    """Milliseconds a photo, from its file to the names."""
    for network in NETWORKS.values():
        os.environ.setdefault(network.variable, str(data / "models" / network.file_name))
    with tempfile.TemporaryDirectory() as name:
        write_photos(data, folder := Path(name))
        for is_fast in (True, False) if find_spec("openvino") else (False,):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                yield from process.submit(runtime_rows, data, folder, is_fast).result()
        yield from editing_rows(data, folder)


if __name__ == "__main__":
    report(rows(parser(__doc__).parse_args().data))
