"""Every kind of input gives the face space of the same images in an array."""

import dask.array as da
import numpy as np
import pytest
from PIL import Image

from eigenfaces import FaceSpace
from eigenfaces.errors import InputError
from eigenfaces.training import plan
from tests.reference_svd import assert_matches_svd, samples


class Batches:
    """Batches of uneven lengths from one reused buffer, as a data loader gives them."""

    def __init__(self, images):
        self.images, self.read = images, 0

    def __iter__(self):
        buffer = np.empty_like(self.images)
        for batch in np.split(self.images, [1, 1, 18, *range(40, len(self.images), 50)]):
            buffer[: len(batch)] = batch
            self.read += len(batch)
            yield buffer[: len(batch)]


class Rewinding:
    """A loader that is its own iterator."""

    def __init__(self, images):
        self.images = images

    def __iter__(self):
        self.batches = iter(np.array_split(self.images, 9))
        return self

    def __next__(self):
        return next(self.batches)


def saved(images, folder):
    for number, image in enumerate(images):
        (folder / f"p{number % 3}").mkdir(exist_ok=True)
        Image.fromarray(image).save(folder / f"p{number % 3}" / f"{number}.png")
    (folder / ".DS_Store").write_bytes(b"\0")
    return folder


def mapped(images, folder):
    np.save(folder / "images.npy", images)
    return np.load(folder / "images.npy", mmap_mode="r")


KINDS = {
    "list of arrays": lambda images, _: list(images),
    "nested lists": lambda images, _: images.tolist(),
    "Pillow images": lambda images, _: [Image.fromarray(image).convert("RGB") for image in images],
    "folder": lambda images, folder: str(saved(images, folder)),
    "paths": lambda images, folder: saved(images, folder).glob("*/*.png"),
    "memory map": mapped,
    "list of memory maps": lambda images, folder: np.array_split(mapped(images, folder), 3),
    "iterable": lambda images, _: Batches(images),
    "its own iterator": lambda images, _: Rewinding(images),
    "generator function": lambda images, _: Batches(images).__iter__,
    "Dask array": lambda images, _: da.from_array(images, chunks=(37, 5, -1)),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("solver", ["gram", "covariance", "iteration"])
def test_every_kind_of_input(kind, solver, tmp_path, monkeypatch):
    images = samples(50 if solver == "gram" else 170, 120).reshape(-1, 12, 10)
    loose = {}
    if solver == "iteration":
        monkeypatch.setattr(plan, "MAX_EXACT", 0)
        loose = {"values_within": 1e-3, "vectors_within": 0.05}
    space = FaceSpace.fit(KINDS[kind](images, tmp_path), 6)
    assert space.shape == (12, 10)
    assert_matches_svd(space.eigenspace, images, 6, **loose)


def test_many_small_images_are_read_about_once():
    batches = Batches(samples(5000, 64))
    assert FaceSpace.fit(batches, 5).n_images == 5000
    assert batches.read < 5200


def test_pictures_are_scaled_to_their_commonest_size_or_the_one_asked_for():
    pictures = [Image.fromarray(image) for image in samples(7, 120).reshape(7, 12, 10)]
    pictures[0] = pictures[0].resize((40, 48))
    assert FaceSpace.fit(pictures, 2).shape == FaceSpace.fit(pictures[::-1], 2).shape == (12, 10)
    assert FaceSpace.fit(pictures, 2, size=(5, 6)).shape == (6, 5)


def test_a_bad_picture_is_named(tmp_path):
    folder = saved(samples(40, 120).reshape(-1, 12, 10), tmp_path)
    (folder / "p1" / "7.png").write_bytes((folder / "p1" / "7.png").read_bytes()[:60])
    with pytest.raises(InputError, match=r"7\.png"):
        FaceSpace.fit(folder)
    with pytest.raises(InputError, match="nowhere"):
        FaceSpace.fit(folder / "nowhere")


@pytest.mark.parametrize("count", [30, 300])
@pytest.mark.parametrize("change", [-1, 1])
def test_batches_that_change_between_readings_are_refused(count, change, monkeypatch):
    monkeypatch.setattr(plan, "MAX_EXACT", 50)
    rows, lengths = samples(2 * count, 100), iter(range(count, count + 99 * change, change))
    with pytest.raises(InputError, match="start afresh"):
        FaceSpace.fit(lambda: [rows[: next(lengths)]], 3)


def test_a_function_that_returns_a_spent_iterator_is_refused():
    batches = iter(np.split(samples(400, 20), 20))
    with pytest.raises(InputError, match="start afresh"):
        FaceSpace.fit(lambda: batches, 3)


@pytest.mark.parametrize(
    ("images", "message"),
    [
        ([], "nothing to fit"),
        (np.zeros((0, 4, 4)), "nothing to fit"),
        (np.zeros((4, 0)), "nothing to fit"),
        (list, "nothing to fit"),
        (None, "holds no images"),
        (np.zeros(5), r"\(5,\)"),
        (np.zeros((5, 8, 6, 3)), r"\(5, 8, 6, 3\).*colour"),
        (list(np.zeros((5, 8, 6, 3))), r"\(5, 8, 6, 3\).*colour"),
        ([np.zeros((8, 6)), np.zeros((6, 8))], r"\(6, 8\).*\(8, 6\)"),
        ([Image.new("L", (6, 8))] * 2 + [np.zeros((6, 8), np.uint8)], r"\(6, 8\).*\(8, 6\)"),
        (lambda: [np.zeros((2, 8, 6)), np.zeros((2, 6, 8))], r"\(6, 8\).*\(8, 6\)"),
        (lambda: [np.zeros((2, 8)), np.zeros((2, 8), np.uint8)], "uint8.*float64"),
        (iter([np.zeros((2, 8, 6))]), "only once"),
        (np.zeros((3, 4), complex), "complex"),
        ([[None, 1], [2, 3]], "object"),
        (np.ma.masked_equal(np.eye(3), 0), "masked"),
    ],
)
def test_unusable_input_is_refused(images, message):
    with pytest.raises(InputError, match=message):
        FaceSpace.fit(images)


@pytest.mark.parametrize("size", [(40, 2500), (2500, 40)])
@pytest.mark.parametrize("kind", ["memory map", "iterable", "Dask array"])
def test_streamed_singular_values_over_ten_decades(size, kind, tmp_path):
    random = np.random.default_rng(1)
    left, right = (np.linalg.qr(random.standard_normal((side, 30)))[0] for side in size)
    images = ((left * np.logspace(0, -10, 30)) @ right.T).reshape(size[0], 10, -1)
    assert_matches_svd(FaceSpace.fit(KINDS[kind](images, tmp_path), 35).eigenspace, images, 30)
