"""Fitting in memory, one pixel query and opening a model, beside scikit-learn, OpenCV and BLAS's limit."""

import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import scipy.linalg
from sklearn.decomposition import PCA

from benchmarks import measure
from benchmarks.images import read_stack, varied_stack
from benchmarks.measure import Row, at_most, faster, median_time
from eigenfaces import FaceSpace
from eigenfaces.linalg.neighbours import nearest


@dataclass(frozen=True)
class Case:
    images: Callable[[Path], np.ndarray]
    k: int
    repeats: int
    sklearn_target: float
    opencv_target: float | None = None
    memory_target: float | None = None


def att(data: Path) -> np.ndarray:
    return read_stack(data / "att", "s*/*.pgm")


CASES = {
    "att": Case(att, 40, 21, 7, 90),
    "yaleb": Case(lambda data: read_stack(data / "yaleb", "*/*.png"), 150, 3, 3.5),
    "720p": Case(partial(varied_stack, count=300, shape=(720, 1280)), 40, 1, 16, 100, 150),
    "many": Case(partial(varied_stack, count=13_000, shape=(64, 64)), 150, 3, 2),
}


def fit_rows(case: Case, data: Path, opencv: bool) -> Iterator[Row]:
    images, k = case.images(data), case.k
    flat = images.reshape(len(images), -1)
    work = f"Fit {len(images):,} x {images.shape[1]}x{images.shape[2]}, k = {k}"
    # Resident memory would hide whatever reuses the pages that an earlier row freed.
    tracemalloc.start()
    space = FaceSpace.fit(images, k)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    ours = median_time(lambda: FaceSpace.fit(images, k), max(5, case.repeats), warm_up=False)
    floats = flat.astype(np.float32)
    peer = median_time(partial(PCA(k).fit, floats), case.repeats, warm_up=case.repeats > 5)
    del floats
    yield faster(work, ours, "scikit-learn", peer, case.sklearn_target)
    if opencv and case.opencv_target:
        train = partial(cv2.face.EigenFaceRecognizer_create(k).train, list(images), np.arange(len(images)))
        yield faster(work, ours, "OpenCV", median_time(train, 1, warm_up=False), case.opencv_target)
    yield faster(work, ours, "BLAS floor", blas_floor(*flat.shape, k))
    error = np.abs(space.eigenvalues / float64_eigenvalues(flat, k) - 1).max()
    yield at_most(f"{work}: eigenvalues against float64", error, 1e-4)
    if case.memory_target:
        working = peak - space.eigenfaces.nbytes - space.mean.nbytes
        yield at_most(f"{work}: memory beyond input and result", working / 1e6, case.memory_target, " MB")


def blas_floor(count: int, width: int, k: int) -> float:
    """The seconds that the products alone would take at the speed of a large `sgemm`."""
    left, right = np.ones((2, 3000, 3000), np.float32)
    speed = 2 * 3000**3 / median_time(lambda: left @ right, 3)
    return count * width * (min(count, width) + (2 * k if count <= width else 0)) / speed


def float64_eigenvalues(flat: np.ndarray, k: int) -> np.ndarray:
    """By LAPACK, from the centred samples' smaller product in float64."""
    mean, size = flat.mean(axis=0), min(flat.shape)
    product = np.zeros((size, size))
    for start in range(0, max(flat.shape), 8192):
        cut = slice(start, start + 8192)
        block = flat[:, cut] - mean[cut] if len(flat) == size else (flat[cut] - mean).T
        product += block @ block.T
    return scipy.linalg.eigvalsh(product, subset_by_index=(size - k, size - 1))[::-1] / (len(flat) - 1)


def query_rows(data: Path) -> Iterator[Row]:
    images = att(data)
    space, peer = FaceSpace.fit(images, 40), cv2.face.EigenFaceRecognizer_create(40)
    peer.train(list(images), np.arange(len(images)))
    weights, probes = space.project(images), list(np.roll(images[::4], 1, axis=2))

    def ours() -> list[int]:
        return [nearest(space.project(probe)[None], weights)[0][0] for probe in probes]

    def theirs() -> list[int]:
        return [peer.predict(probe)[0] for probe in probes]

    if ours() != theirs():
        raise SystemExit("the two disagree on the nearest image")
    seconds = [median_time(work, 15) / len(probes) for work in (ours, theirs)]
    yield faster("One pixel query, 400 images, k = 40", seconds[0], "OpenCV", seconds[1], 8)


def opening_rows(data: Path) -> Iterator[Row]:
    images, peer = att(data), cv2.face.EigenFaceRecognizer_create()
    peer.train(list(images), np.arange(len(images)))
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "att.safetensors"), Path(folder, "att.yml")
        FaceSpace.fit(images, 1.0).save(ours)
        peer.write(str(theirs))
        seconds = median_time(lambda: FaceSpace.load(ours), 15)
        peer_seconds = median_time(lambda: cv2.face.EigenFaceRecognizer_create().read(str(theirs)), 3)
        size, peer_size = ours.stat().st_size / 1e6, theirs.stat().st_size / 1e6
    work = "Open a 400-image, full-rank model"
    yield faster(work, seconds, "OpenCV YAML", peer_seconds, 50)
    yield at_most(f"{work}: size", size, round(peer_size / 7, 2), " MB", f"OpenCV YAML {peer_size:.0f} MB")


def main() -> None:
    options = measure.parser(__doc__)
    names = [*CASES, "query", "open"]
    options.add_argument("--only", nargs="+", choices=names, default=names, help="the rows to run")
    options.add_argument("--skip-opencv", action="store_true", help="leave out OpenCV's slow training")
    arguments = options.parse_args()
    rows: list[Row] = []
    for name in arguments.only:
        if name in CASES:
            rows += fit_rows(CASES[name], arguments.data, not arguments.skip_opencv)
        else:
            rows += {"query": query_rows, "open": opening_rows}[name](arguments.data)
    measure.report(rows)


if __name__ == "__main__":
    main()
