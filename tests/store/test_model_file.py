import json
import pickle
import zlib
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

from eigenfaces import FaceSpace
from eigenfaces.errors import EigenfacesError, LimitError, StoreError
from eigenfaces.store import model_file
from eigenfaces.store.arrays import to_bytes
from tests.reference_svd import assert_matches_svd, samples, svd

SAMPLE = Path(__file__).parents[1] / "samples" / "face-space-v1.safetensors"
METADATA = {"format": "eigenfaces.face-space", "version": "1", "components": "5"}
NEWER = to_bytes({"mean": np.ones(3)}, METADATA | {"version": "2"})


def sample_pictures():
    """What the stored sample was fitted to: twelve 10x8 pictures from integer arithmetic alone."""
    number, y, x = np.ogrid[1:13, :10, :8]
    return ((number * 7 * y + number**2 * x + 3 * x * y) % 256).astype(np.uint8)


def test_the_stored_sample_opens_whole():
    space, pictures = FaceSpace.load(SAMPLE), sample_pictures()
    assert (space.shape, space.requested) == ((10, 8), 5)
    assert_matches_svd(space.eigenspace, pictures, 5)
    mean, _, vectors = svd(pictures)
    np.testing.assert_allclose(
        space.project(pictures), (pictures.reshape(12, -1) - mean) @ vectors[:5].T, atol=1e-2
    )


@pytest.mark.parametrize("dtype", [np.uint8, np.float64])
@pytest.mark.parametrize("shape", [(9, 6, 5), (40, 6), (1, 6, 5)])
@pytest.mark.parametrize("components", [3, 0.9, 1.0, None])
def test_a_round_trip_changes_nothing(tmp_path, dtype, shape, components):
    space = FaceSpace.fit((np.random.default_rng(0).random(shape) * 255).astype(dtype), components)
    space.save(tmp_path / "model")
    loaded = FaceSpace.load(str(tmp_path / "model"))
    assert (loaded.shape, repr(loaded.requested)) == (space.shape, repr(components))
    for name, array in space.eigenspace.to_arrays().items():
        np.testing.assert_array_equal(loaded.eigenspace.to_arrays()[name], array, strict=True)
    np.testing.assert_array_equal(load_file(tmp_path / "model")["basis"], space.eigenfaces)


def test_only_an_earlier_model_is_replaced(tmp_path):
    space, path = FaceSpace.fit(samples(9, 30), 2), tmp_path / "model"
    FaceSpace.load(SAMPLE).save(path)
    space.save(path)
    assert FaceSpace.load(path).shape == (30,)
    for content in (b"", b"notes", to_bytes({"weight": np.ones(3)}), NEWER):
        path.write_bytes(content)
        with pytest.raises(StoreError, match="already exists"):
            space.save(path)
        assert path.read_bytes() == content


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a model"),
        (pickle.dumps({"mean": 1}), "not a model"),
        (b"%YAML:1.0\n---\nopencv_eigenfaces:\n", "not a model"),
        (to_bytes({"weight": np.ones(3)}), "not a model"),
        (NEWER, "version 2 is newer"),
        (to_bytes({}, METADATA), "damaged"),
        (SAMPLE.read_bytes()[:-1], "cut off"),
        (SAMPLE.read_bytes()[:1200] + bytes(400) + SAMPLE.read_bytes()[1600:], "damaged"),
    ],
    ids=range(8),
)
def test_other_files_are_refused(tmp_path, content, message):
    (tmp_path / "model").write_bytes(content)
    with pytest.raises(StoreError, match=f"model: .*{message}"):
        FaceSpace.load(tmp_path / "model")


@pytest.mark.parametrize(
    "change",
    [
        {"mean": np.zeros((8, 10), np.float32)},
        {"mean": np.full((10, 8), np.nan, np.float32)},
        {"eigenvalues": np.ones(4)},
        {"eigenvalues": -np.ones(5)},
        {"count": np.array([12, 12])},
        {"count": np.array(2)},
        {"total_variance": np.array(0.0)},
    ],
)
def test_arrays_that_no_fit_gives_are_refused(tmp_path, change):
    for arrays in (load_file(SAMPLE), load_file(SAMPLE) | change):
        checksum = zlib.crc32(b"".join(arrays[name].tobytes() for name in sorted(arrays)))
        (tmp_path / "model").write_bytes(to_bytes(arrays, METADATA | {"crc32": str(checksum)}))
        if all(arrays[name] is not array for name, array in change.items()):
            assert FaceSpace.load(tmp_path / "model").n_components == 5
    with pytest.raises(StoreError, match="damaged"):
        FaceSpace.load(tmp_path / "model")


def test_no_changed_byte_gives_a_traceback_or_another_model(tmp_path):
    data, random, expected = SAMPLE.read_bytes(), np.random.default_rng(0), FaceSpace.load(SAMPLE)
    for position in random.integers(0, len(data), 400):
        damaged = bytearray(data)
        damaged[position] ^= 1 << random.integers(8)
        (tmp_path / "model").write_bytes(damaged)
        try:
            found = FaceSpace.load(tmp_path / "model")
        except EigenfacesError:
            continue
        for name, array in expected.eigenspace.to_arrays().items():
            np.testing.assert_array_equal(found.eigenspace.to_arrays()[name], array)


def test_limits_are_checked_before_reading_or_writing(tmp_path, monkeypatch):
    header = json.dumps({"__metadata__": METADATA, "mean": {"shape": [10**5, 10**5]}}).encode()
    (tmp_path / "model").write_bytes(len(header).to_bytes(8, "little") + header)
    with pytest.raises(LimitError, match="10,000,000,000 pixels"):
        FaceSpace.load(tmp_path / "model")
    space = FaceSpace.load(SAMPLE)
    monkeypatch.setattr(model_file, "MAX_BYTES", 1000)
    for attempt in (lambda: FaceSpace.load(SAMPLE), lambda: space.save(tmp_path / "new")):
        with pytest.raises(LimitError):
            attempt()


def test_a_missing_file_and_a_folder(tmp_path):
    for path in (tmp_path / "missing", tmp_path):
        with pytest.raises(StoreError, match="cannot be read"):
            FaceSpace.load(path)
