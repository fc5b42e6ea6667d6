"""The scikit-learn estimators and the OpenCV recognisers, timed beside what they replace."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from sklearn.decomposition import PCA

import eigenfaces.opencv as face
from benchmarks.measure import Row, at_least, at_most, faster, median_time, parser, report
from eigenfaces.estimators import Eigenfaces
from eigenfaces.sources.collect import collect


def load(source: Path) -> tuple[np.ndarray, np.ndarray]:
    entries = collect([source]).entries
    images = np.array([np.asarray(Image.open(entry.path).convert("L")) for entry in entries])
    return images, np.unique([entry.label for entry in entries], return_inverse=True)[1].astype(np.int32)


def pca_rows(images: np.ndarray, k: int, target: float) -> Iterator[Row]:
    """Both get the same array, except that PCA gets uint8 at its best: as float32, made beforehand."""
    repeats = 9 if images.nbytes < 10**7 else 3
    title = f"{len(images):,} x {images.shape[2]}x{images.shape[1]}, k = {k}"
    for dtype, call in [
        ("uint8", "fit"),
        ("float32", "fit"),
        ("float32", "fit_transform"),
        ("float64", "fit"),
        ("float64", "fit_transform"),
    ]:
        rows = images.reshape(len(images), -1).astype(dtype)
        peer = median_time(partial(getattr(PCA(k), call), rows.astype(np.result_type(dtype, "f4"))), repeats)
        ours = median_time(partial(getattr(Eigenfaces(k), call), rows), repeats)
        yield faster(f"`{call}`, {title}, {dtype}", ours, "PCA", peer, target)


def recogniser_rows(images: np.ndarray, labels: np.ndarray, folder: Path) -> Iterator[Row]:
    probe = images[0, :, ::-1].copy()
    for kind, k in (("Eigen", 40), ("Eigen", 0), ("Fisher", 0)):
        ours, peer = (getattr(module, f"{kind}FaceRecognizer_create")(k) for module in (face, cv2.face))
        title = f"{kind}, {len(images)} images, k = {k or 'all'}"
        times = [median_time(partial(model.train, list(images), labels), 3) for model in (ours, peer)]
        yield faster(f"`train`, {title}", times[0], "OpenCV", times[1], 2)
        times = [median_time(partial(model.predict, probe), 9, calls=50) for model in (ours, peer)]
        yield faster(f"`predict`, {title}", times[0], "OpenCV", times[1], 8 if k == 40 else 2)
        if k:
            basis, pixels = ours.getEigenVectors().T.astype("f4", order="C"), probe.ravel().astype("f4")
            floor = median_time(partial(basis.dot, pixels), 9, calls=50)
            yield faster("Its floor: the one product with the basis", floor, "OpenCV", times[1])
        for ending in ("yml", "xml") if k else ("yml",) if kind == "Eigen" else ():
            own, theirs = str(folder / f"ours.{ending}"), str(folder / f"theirs.{ending}")
            times = [median_time(partial(ours.write, own), 3), median_time(partial(peer.write, theirs), 3)]
            yield faster(f"`write` .{ending}, {title}", times[0], "OpenCV", times[1], 2)
            times = [median_time(partial(read, module, theirs, probe), 3) for module in (face, cv2.face)]
            yield faster(f"`read` OpenCV's .{ending}, {title}", times[0], "OpenCV", times[1], 2)
            again = median_time(partial(read, face, own, probe), 3)
            yield faster(f"`read` each one's own .{ending}, {title}", again, "OpenCV", times[1], 2)


def read(module, path: str, probe: np.ndarray) -> None:
    """With a first prediction, so that no work can hide after the reading."""
    model = module.EigenFaceRecognizer_create()
    model.read(path)
    model.predict(probe)


def parity_rows(protocol: Path) -> Iterator[Row]:
    (images, labels), (probes, _) = load(protocol / "enroll.csv"), load(protocol / "probe.csv")
    for kind, k in (("Eigen", 40), ("Eigen", len(images) - 1), ("Fisher", 0)):
        answers = []
        for module in (face, cv2.face):
            model = getattr(module, f"{kind}FaceRecognizer_create")(k)
            model.train(list(images), labels)
            answers.append(np.array([model.predict(probe) for probe in probes]).T)
        (our_labels, ours), (their_labels, theirs) = answers
        title = f"{kind}, {protocol.name}, k = {k or 'all'}"
        yield at_least(
            f"Labels equal to OpenCV's, {title}", 100 * np.mean(our_labels == their_labels), 100, "%"
        )
        yield at_most(f"Largest relative gap in distance, {title}", np.abs(ours / theirs - 1).max(), 1e-4)


def fisher_rows(images: np.ndarray, labels: np.ndarray) -> Iterator[Row]:
    """How far Fisher's answers are from OpenCV's, beside how far OpenCV's own move after a shuffle."""
    random = np.random.default_rng(0)
    people = np.array([images[labels == label, ::4, ::4] for label in np.unique(labels)])

    def answers(module, chosen: np.ndarray, order: np.ndarray) -> np.ndarray:
        model = module.FisherFaceRecognizer_create()
        model.train(list(np.concatenate(chosen[:, :5])[order]), (order // 5).astype(np.int32))
        return np.array([model.predict(probe) for probe in np.concatenate(chosen[:, 5:])]).T

    def differences(found: np.ndarray, expected: np.ndarray) -> str:
        gaps = np.abs(found[:, 1] / expected[:, 1] - 1).max(axis=1)
        return (
            f"{np.sum(gaps > 1e-4)} trainings differ, by up to {gaps.max():.1%}; "
            f"{np.sum(found[:, 0] != expected[:, 0])} of {found[:, 0].size:,} labels"
        )

    for count in (2, 3, 4, 5, 10, 20):
        order, runs = np.arange(5 * count), []
        for _ in range(40):
            chosen = random.permutation(people)[:count]
            trainings = [(cv2.face, order), (face, order), (cv2.face, random.permutation(order))]
            runs.append([answers(module, chosen, each) for module, each in trainings])
        theirs, ours, shuffled = np.array(runs).swapaxes(0, 1)
        work = f"Fisher against OpenCV, 40 trainings of {count} people"
        yield Row(work, differences(ours, theirs), f"OpenCV shuffled: {differences(shuffled, theirs)}")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--only", choices=["sklearn", "opencv"], help="run one half")
    arguments = options.parse_args()
    images, labels = load(arguments.data / "att")
    rows: list[Row] = []
    if arguments.only != "opencv":
        rows += pca_rows(images, 40, 7)
        rows += pca_rows(load(arguments.data / "yaleb")[0], 150, 3.5)
    if arguments.only != "sklearn":
        rows += parity_rows(arguments.data / "protocols" / "att-5")
        rows += fisher_rows(images, labels)
        with tempfile.TemporaryDirectory() as folder:
            rows += recogniser_rows(images, labels, Path(folder))
    report(rows)


if __name__ == "__main__":
    main()
