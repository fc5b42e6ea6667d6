"""The classical methods and the face map: exactness, accuracy, and speed beside peers."""

import csv
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PIL import Image

from benchmarks import measure
from benchmarks.measure import Row, at_least, at_most, faster, median_time
from eigenfaces import Gallery
from eigenfaces.calibration.decision import Judgement, decide
from eigenfaces.calibration.recogniser import fit_recogniser
from eigenfaces.features.pixels import Pixels
from eigenfaces.gallery.locate import locate
from eigenfaces.imaging.decode import resize
from eigenfaces.models.scorer import Templates
from eigenfaces.sampling import by_label

CLASSICAL = ("eigenfaces", "subspaces", "fisherfaces")
RATE = 0.01


class Enrolled:
    """A classical method on pixels with its people, in memory."""

    def __init__(self, method: str, crops: np.ndarray, labels: np.ndarray, **options) -> None:
        order = np.argsort(labels, kind="stable")
        pixels, labels = Pixels().describe(crops[order]), labels[order]
        self.recogniser, rows = fit_recogniser(
            method, Pixels(), pixels, labels, crops=crops[order], **options
        )
        self.templates = Templates.stack(rows, by_label(pixels, labels).__getitem__)

    def judge(self, crops: np.ndarray) -> Judgement:
        return self.recogniser.judge(Pixels().describe(crops), self.templates, RATE)

    def nearest(self, crops: np.ndarray) -> np.ndarray:
        return self.judge(crops).scores.argmax(axis=1)

    def names(self, crops: np.ndarray) -> np.ndarray:
        """Each crop's person, or −1."""
        return np.array([each.person if each.is_known else -1 for each in decide(self.judge(crops))])


def read_list(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """A protocol's pictures and labels."""
    with path.open(newline="") as file:
        files, names = zip(*sorted(csv.reader(file, delimiter=";"), key=lambda line: line[1]), strict=True)
    return np.stack([read_grey(path.parent / name) for name in files]), np.unique(names, return_inverse=True)[
        1
    ]


def read_grey(path: Path, size: tuple[int, int] | None = None) -> np.ndarray:
    """The picture or, with `size`, the middle of one of LFW's aligned photos."""
    with Image.open(path) as image:
        grey = image.convert("L")
    return np.asarray(grey.resize(size, Image.Resampling.BOX, (73, 60, 177, 190)) if size else grey)


def att_5(data: Path) -> tuple[np.ndarray, ...]:
    return *read_list(data / "protocols/att-5/enroll.csv"), *read_list(data / "protocols/att-5/probe.csv")


def att_all(data: Path) -> tuple[np.ndarray, np.ndarray]:
    crops, labels, probes, truth = att_5(data)
    return np.concatenate([crops, probes]), np.concatenate([labels, truth])


def opencv_eigen(crops: np.ndarray, labels: np.ndarray, components: int = 0):
    peer = cv2.face.EigenFaceRecognizer_create(components)
    peer.train(list(crops), labels.astype(np.int32))
    return peer


def exactness(data: Path) -> Iterator[Row]:
    crops, labels, probes, truth = att_5(data)
    for method in CLASSICAL:
        right = 100 * np.mean(Enrolled(method, crops, labels).nearest(probes) == truth)
        work = f"att-5 nearest right, {method}"
        yield at_least(work, right, 89, "%") if method == "eigenfaces" else Row(work, f"{right:.1f}%")
    for k in (40, 199):
        peer = opencv_eigen(crops, labels, k)
        theirs, distances = np.array([peer.predict(probe) for probe in probes]).T
        scores = Enrolled("eigenfaces", crops, labels, components=k).judge(probes).scores
        yield at_least(
            f"labels the same as OpenCV's, k = {k}", 100 * np.mean(scores.argmax(1) == theirs), 100, "%"
        )
        yield at_most(f"distances off OpenCV's, k = {k}", np.abs(scores.max(1) / distances + 1).max(), 1e-4)
    scores = Enrolled("subspaces", crops, labels).judge(probes).scores
    exact = np.column_stack([lstsq_residuals(crops[labels == person], probes) for person in range(40)])
    yield at_most("att-5 residuals off lstsq's", np.abs(scores / exact + 1).max(), 1e-4)


def lstsq_residuals(images: np.ndarray, probes: np.ndarray) -> np.ndarray:
    mean = images.mean(axis=0)
    columns, targets = ((stack - mean).reshape(len(stack), -1).T for stack in (images, probes))
    return np.linalg.norm(targets - columns @ np.linalg.lstsq(columns, targets, rcond=1e-10)[0], axis=0)


def mnist(data: Path) -> tuple[np.ndarray, ...]:
    with np.load(data / "mnist.npz") as file:
        return tuple(file[f"{part}_{kind}"] for part in ("train", "test") for kind in ("images", "labels"))


def digits(data: Path) -> Iterator[Row]:
    train, labels, test, truth = mnist(data)
    right = np.mean(Enrolled("subspaces", train, labels, components=25).nearest(test) == truth)
    yield at_least("MNIST nearest right, 25 components", 100 * right, 95.5, "%")
    twos = train[labels == 2]
    for title, counter in (
        ("alone", None),
        ("with 1,000 counter-examples", Pixels().describe(train[labels != 2][::54][:1000])),
    ):
        gallery = Enrolled("subspaces", twos, np.zeros(len(twos), int), counter_examples=counter)
        named = gallery.names(test) == 0
        yield Row(
            f"2s {title}: 2s; other digits named",
            f"{named[truth == 2].mean():.1%}; {named[truth != 2].mean():.1%}",
        )
    scores = gallery.judge(test).scores[:, 0]
    accepted_twos = np.sort(scores[truth == 2])
    refused = np.arange(len(accepted_twos)) / len(accepted_twos)
    admitted = (scores[truth != 2, None] >= accepted_twos).mean(axis=0)
    yield Row("2s against other digits, equal error rate", f"{np.maximum(refused, admitted).min():.1%}")


def speed(data: Path) -> Iterator[Row]:
    crops, labels = att_all(data)
    gallery, peer = Enrolled("eigenfaces", crops, labels, components=40), opencv_eigen(crops, labels, 40)
    probe = np.ascontiguousarray(crops[:1, :, ::-1])
    ours, theirs = (
        median_time(lambda: gallery.judge(probe), 9, calls=500),
        median_time(lambda: peer.predict(probe[0]), 9, calls=100),
    )
    yield faster("one judged eigenfaces query, 400 images, k = 40", ours, "OpenCV", theirs, 8)
    crops, labels = crops[:200], labels[:200]
    peers = {
        "eigenfaces": cv2.face.EigenFaceRecognizer_create,
        "fisherfaces": cv2.face.FisherFaceRecognizer_create,
    }
    for method, create in peers.items():
        ours = median_time(lambda method=method: Enrolled(method, crops, labels))
        theirs = median_time(lambda create=create: create().train(list(crops), labels.astype(np.int32)), 3)
        yield faster(f"fit and calibrate {method}, att-5", ours, "OpenCV's train", theirs, 2)


def crowd(data: Path) -> Iterator[Row]:
    """10,000 generated people, each a blend of two of LFW's, whose pictures add a share of a third."""
    rng = np.random.default_rng(0)
    faces = np.stack(
        [read_grey(min(folder.iterdir()), (64, 64)) for folder in sorted((data / "lfw").glob("*/"))]
    )

    def picture(parents: np.ndarray) -> np.ndarray:
        mixed = faces[np.column_stack([parents, rng.integers(len(faces), size=len(parents))])]
        return np.einsum("nchw,c->nhw", mixed, np.array([0.3, 0.3, 0.4], np.float32)).astype(np.uint8)

    parents = rng.integers(len(faces), size=(10_500, 2))
    people = np.stack([picture(parents[:10_000]) for _ in range(5)], axis=1)
    probes, unseen = picture(parents[:500]), picture(parents[10_000:])
    run = measure.watch(
        lambda: Enrolled("subspaces", people.reshape(-1, 64, 64), np.repeat(np.arange(10_000), 5))
    )
    gallery = run.result
    yield Row("fit and calibrate subspaces, 10,000 generated people x 5", measure.duration(run.seconds))
    yield at_most("its peak memory, with the pictures", run.peak / 1e9, 4, " GB")

    means = people.reshape(10_000, 5, -1).mean(axis=1, dtype=np.float32)
    bases = np.empty((10_000, 4, 64 * 64), np.float32)
    for basis, images in zip(bases, people.reshape(10_000, 5, -1), strict=True):
        basis[:] = np.linalg.qr((images[1:] - images[0].astype(np.float32)).T)[0].T

    def loop(probe: np.ndarray) -> int:
        pixels, residuals = probe.ravel().astype(np.float32), []
        for mean, basis in zip(means, bases, strict=True):
            rest = pixels - mean
            residuals.append(np.linalg.norm(rest - (basis @ rest) @ basis))
        return int(np.argmin(residuals))

    def loop_answers(crops: np.ndarray) -> np.ndarray:
        """The loop's answers for many probes at once."""
        pixels = crops.reshape(len(crops), -1).astype(np.float32) - means.mean(axis=0)
        centres = means - means.mean(axis=0)
        along = (pixels @ bases.reshape(40_000, -1).T).reshape(-1, 10_000, 4) - np.vecdot(
            bases, centres[:, None]
        )
        return (np.vecdot(centres, centres) - 2 * pixels @ centres.T - np.vecdot(along, along)).argmin(axis=1)

    ours = median_time(lambda: [gallery.judge(probe[None]) for probe in probes[:50]]) / 50
    yield faster("one subspaces query among them", ours, "loop", median_time(lambda: loop(probes[0])), 50)
    for title, crops in (("enrolled people", probes), ("strangers", unseen)):
        same = np.mean(gallery.nearest(crops) == loop_answers(crops))
        yield at_least(f"answers the same as the loop's, {title}", 100 * same, 99, "%")
    yield at_most("strangers named among them", 100 * np.mean(gallery.names(unseen) >= 0), 2, "%")


def locating(data: Path) -> Iterator[Row]:
    """Half of the AT&T people are enrolled; the others are pasted into scenes, 40 to 200 pixels high."""
    crops, labels = att_all(data)
    rng, unseen, pasted, boxes = np.random.default_rng(0), crops[labels >= 20], [], []
    scenes = [read_grey(path) for path in sorted((data / "no-faces").iterdir())]
    for scene in map(np.copy, scenes):
        height = int(rng.uniform(40, min(200, 0.8 * min(scene.shape))))
        width = round(height * 92 / 112)
        x, y = rng.integers(scene.shape[1] - width), rng.integers(scene.shape[0] - height)
        scene[y : y + height, x : x + width] = resize(unseen[rng.integers(len(unseen))], (width, height))
        pasted.append(scene)
        boxes.append(np.array([x, y, width, height]))
    people = {f"s{person}": crops[labels == person] for person in range(20)}
    run = measure.watch(lambda: located_boxes("local", people, pasted + scenes))
    hits = [
        any(overlap(first, box) >= 0.5 for first in found[:1])
        for found, box in zip(run.result, boxes, strict=False)
    ]
    yield at_least(
        f"locate: the first find is the pasted face, {len(hits)} scenes", 100 * np.mean(hits), 90, "%"
    )
    alarms = np.mean([len(found) > 0 for found in run.result[len(hits) :]])
    yield Row("locate: scenes without a face that have a find", f"{alarms:.0%}")
    yield Row("locate: time a scene", measure.duration(run.seconds / len(run.result)))

    train, labels, test, truth = mnist(data)
    chosen = np.random.default_rng(0).choice(len(test), 900, replace=False)
    cells = np.pad(test[chosen], ((0, 0), (2, 2), (2, 2)))
    page = cells.reshape(30, 30, 32, 32).swapaxes(1, 2).reshape(960, 960)
    (places,) = located_boxes("subspaces", {"2": train[labels == 2][:600]}, [page])
    found = np.isin(np.arange(900), (places[:, :2] + places[:, 2:] // 2) // 32 @ (1, 30))
    twos = truth[chosen] == 2
    yield Row(
        "locate: 2s; other digits found on a page", f"{found[twos].mean():.0%}; {found[~twos].mean():.1%}"
    )


def located_boxes(method: str, people: dict[str, np.ndarray], pictures: list[np.ndarray]) -> list[np.ndarray]:
    with (
        TemporaryDirectory() as folder,
        Gallery(Path(folder, "g.gallery"), method=method, crops=True) as gallery,
    ):
        gallery.enroll_all(people)
        return [
            np.array([match.box for match, _ in each.finds if match.box])
            for each in locate(gallery, pictures)
        ]


def overlap(first: np.ndarray, second: np.ndarray) -> float:
    """The intersection over the union of two boxes."""
    sides = np.minimum(first[:2] + first[2:], second[:2] + second[2:]) - np.maximum(first[:2], second[:2])
    shared = np.maximum(sides, 0).prod()
    return shared / (first[2:].prod() + second[2:].prod() - shared)


PARTS = {part.__name__: part for part in (exactness, digits, speed, crowd, locating)}


def main() -> None:
    options = measure.parser(__doc__)
    options.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), help="the parts to run")
    arguments = options.parse_args()
    measure.report(row for name in arguments.only for row in PARTS[name](arguments.data))


if __name__ == "__main__":
    main()
