"""The speed of `local` through `Gallery`: a crop, a photo file and a whole enrolment, beside peers."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from benchmarks.accuracy_opencv import RECOGNISERS, trained
from benchmarks.accuracy_protocols import Protocol, protocol
from benchmarks.face_sets import use_networks
from benchmarks.measure import Row, faster, median_time, parser, report
from eigenfaces import Gallery
from eigenfaces.imaging.template import PHOTO_SIZE

# Every twelfth of lfw-158's 790 probes is timed.
STEP = 12


def median_query(ask: Callable[[Any], object], queries: Sequence[Any]) -> float:
    """Median seconds for one query, each asked once after a warm-up."""
    ask(queries[-1])
    times = []
    for query in queries:
        start = time.perf_counter()
        ask(query)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def crop(data: Path, folder: Path) -> Iterator[Row]:
    source = protocol(data, "lfw-158")
    queries = [cut.face.crop for cut in source.cuts(source.probes[::STEP]) if cut.face]
    lbph = trained("LBPH", source)
    with Gallery(folder / "crops.gallery", method="local", crops=True) as gallery:
        gallery.enroll_all({name: own.values() for name, own in source.people.items()})
        ours = median_query(gallery.identify, queries)
    yield faster("One query on a crop, lfw-158", ours, "LBPH", median_query(lbph.predict, queries), 3)


def photo(data: Path, folder: Path) -> Iterator[Row]:
    source = protocol(data, "lfw-158")
    paths = [source.pictures[index].image for index in source.probes[::STEP]]
    with Gallery(folder / "photos.gallery", method="local") as gallery:
        gallery.enroll_all(source.folder / "enroll.csv")
        ours = median_query(gallery.identify, paths)
    ask = dlib_recogniser(len(source.enrolled))
    yield faster("Photo file to name, lfw-158", ours, "dlib", median_query(partial(ask, 1), paths), 10)
    yield faster("The same, dlib without upsampling", ours, "dlib", median_query(partial(ask, 0), paths))


def dlib_recogniser(enrolled: int) -> Callable[[int, Path], list[int]]:
    """The steps of the face_recognition package, which upsamples once by default."""
    import dlib

    # Importing the package needs pkg_resources, which setuptools no longer has.
    models = Path(find_spec("face_recognition_models").origin).parent / "models"
    detect = dlib.get_frontal_face_detector()
    landmarks = dlib.shape_predictor(str(models / "shape_predictor_5_face_landmarks.dat"))
    network = dlib.face_recognition_model_v1(str(models / "dlib_face_recognition_resnet_model_v1.dat"))
    # The search takes as long whatever the enrolled vectors are, so dlib is spared a minute of enrolment.
    known = np.random.default_rng(0).normal(size=(enrolled, 128))

    def ask(upsampling: int, path: Path) -> list[int]:
        rgb = np.array(Image.open(path).convert("RGB"))
        vectors = [
            network.compute_face_descriptor(rgb, landmarks(rgb, box)) for box in detect(rgb, upsampling)
        ]
        return [np.linalg.norm(known - np.array(vector), axis=1).argmin() for vector in vectors]

    return ask


def enrolment(data: Path, folder: Path) -> Iterator[Row]:
    """Ours also calibrates and writes the gallery. OpenCV's model stays in memory, unless it says saved."""
    numbers = count()

    def enrol(source: Protocol, method: str) -> None:
        with Gallery(folder / f"{next(numbers)}.gallery", method=method) as gallery:
            gallery.enroll_all(source.folder / "enroll.csv")

    for name, repeats in (("att-5", 3), ("lfw-158", 1)):
        source, timing = protocol(data, name), partial(median_time, repeats=repeats, warm_up=repeats > 1)
        ours = {
            method: timing(partial(enrol, source, method))
            for method in ("local", "eigenfaces", "fisherfaces")
        }
        for method, peer in (("local", "LBPH"), ("eigenfaces", "Eigen"), ("fisherfaces", "Fisher")):
            theirs = timing(partial(opencv_enrol, source, peer, None))
            yield faster(f"Enrol {name}, {method}", ours[method], peer, theirs, 1 if method == "local" else 2)
        theirs = timing(partial(opencv_enrol, source, "LBPH", folder / "lbph.yml"))
        yield faster(f"Enrol {name}, local", ours["local"], "LBPH, saved", theirs, 2)


def opencv_enrol(source: Protocol, peer: str, saved: Path | None) -> None:
    """Read the files, cut out YuNet's box if they are photos, and train."""
    finder = None
    if source.framing.mode == "photos":
        finder = cv2.FaceDetectorYN.create(os.environ["EIGENFACES_YUNET"], "", (250, 250), 0.6)
    crops, labels = [], []
    for label, own in enumerate(source.by_name(source.enrolled).values()):
        for index in own:
            grey = cv2.imread(source.pictures[index].file, cv2.IMREAD_GRAYSCALE)
            if finder:
                if (faces := finder.detect(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR))[1]) is None:
                    continue
                x, y, width, height = np.maximum(faces[0, :4], 0).astype(int)
                grey = cv2.resize(grey[y : y + height, x : x + width], PHOTO_SIZE)
            crops.append(grey)
            labels.append(label)
    model = RECOGNISERS[peer]()
    model.train(crops, np.array(labels, np.int32))
    if saved:
        model.write(str(saved))


def main() -> None:
    parts = {"crop": crop, "photo": photo, "enrolment": enrolment}
    options = parser(__doc__)
    options.add_argument("--only", nargs="+", choices=parts, default=parts, help="the rows to measure")
    chosen = options.parse_args()
    use_networks(chosen.data)
    with tempfile.TemporaryDirectory() as folder:
        report(row for name in chosen.only for row in parts[name](chosen.data, Path(folder)))


if __name__ == "__main__":
    main()
