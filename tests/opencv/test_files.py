import gzip
import re
import stat
from contextlib import suppress

import cv2
import numpy as np
import pytest

import eigenfaces.opencv as face
from eigenfaces.errors import InputError, LimitError, StoreError
from eigenfaces.opencv import scanner

KINDS = ["EigenFaceRecognizer_create", "FisherFaceRecognizer_create"]
NAMES = {
    -5: "Ada",
    1: 'say "hi" <&> \\ it\'s: [a], #b\tc\nd',
    4: "李 Zoë",
    7: "12",
    10: "",
    13: " label: 3 ",
    16: "data: [ 1 ] &amp;",
}


def build(module, kind, split, names=NAMES):
    model = getattr(module, kind)(0, 1234.5)
    model.train(list(split[0]), split[1])
    for label, name in names.items():
        model.setLabelInfo(label, name)
    return model


def read(path, kind=KINDS[0], module=face):
    model = getattr(module, kind)()
    model.read(str(path))
    return model


def assert_same_model(found, expected, probes):
    for getter in ("getMean", "getEigenValues", "getEigenVectors", "getProjections", "getThreshold"):
        np.testing.assert_array_equal(getattr(found, getter)(), getattr(expected, getter)(), strict=True)
    assert found.getNumComponents() == expected.getNumComponents()
    assert found.getLabels().ravel().tolist() == expected.getLabels().ravel().tolist()
    assert [found.getLabelInfo(label) for label in NAMES] == [expected.getLabelInfo(label) for label in NAMES]
    np.testing.assert_allclose(list(map(found.predict, probes)), list(map(expected.predict, probes)), 1e-4)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("names", [NAMES, {}])
@pytest.mark.parametrize("ending", ["yml", "yaml", "xml", "json", "yml.gz", "xml.gz", "model"])
def test_files_go_both_ways_exactly(split, tmp_path, kind, ending, names):
    ours, theirs = build(face, kind, split, names), build(cv2.face, kind, split, names)
    ours.write(path := tmp_path / f"ours.{ending}")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    for module in (face, cv2.face):
        assert_same_model(read(path, kind, module), ours, split[2])
    for form in ("", "?base64"):
        theirs.write(f"{tmp_path}/theirs.{ending}{form}")
        assert_same_model(read(tmp_path / f"theirs.{ending}", kind), theirs, split[2])


@pytest.mark.parametrize("name", ["m.yml", "m.xml", "m.yml?base64", "m.xml?base64", "m.json"])
def test_chunks_may_end_anywhere(split, tmp_path, monkeypatch, name):
    theirs = build(cv2.face, KINDS[0], split)
    theirs.write(f"{tmp_path}/{name}")
    monkeypatch.setattr(scanner, "_REACH", 400)
    for size in (401, 1009, 4099):
        monkeypatch.setattr(scanner, "_CHUNK_BYTES", size)
        assert_same_model(read(tmp_path / name.removesuffix("?base64")), theirs, split[2])


@pytest.mark.parametrize("name", ["m.yml", "m.xml"])
def test_windows_line_ends_a_bom_and_save_are_read(split, tmp_path, name):
    theirs, path = build(cv2.face, KINDS[0], split), tmp_path / name
    theirs.save(str(path))
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert_same_model(read(path), theirs, split[2])


def test_our_files_keep_the_shape_and_an_infinite_threshold(split, tmp_path):
    model = build(face, KINDS[0], split)
    model.setThreshold(float("inf"))
    model.write(tmp_path / "m.yml")
    assert read(tmp_path / "m.yml", module=cv2.face).getThreshold() > 1e308
    with pytest.raises(InputError, match="transpose"):
        read(tmp_path / "m.yml").predict(split[2][0].T)


def test_a_model_without_components_can_be_read_back(split, tmp_path):
    model = face.EigenFaceRecognizer_create()
    model.train(split[0][:1], [7])
    model.write(tmp_path / "m.yml")
    assert read(tmp_path / "m.yml").predict(split[2][0]) == (7, 0.0)


@pytest.mark.parametrize("name", ["m.yml", "m.xml", "m.json", "m.yml.gz", "m.yml?base64", "m.xml?base64"])
def test_cut_off_files_are_refused_and_scrambled_ones_raise_nothing_else(split, tmp_path, name):
    few = split[0][:8, ::7, ::7].copy(), split[1][:8]
    build(cv2.face, KINDS[0], few, {}).write(f"{tmp_path}/{name}")
    whole, path = (tmp_path / name.removesuffix("?base64")).read_bytes(), tmp_path / "broken"
    random = np.random.default_rng(0)
    for length in random.integers(0, len(whole) - 12, 60):
        path.write_bytes(whole[:length])
        with pytest.raises(StoreError, match="broken"):
            read(path)
    for _ in range(150):
        scrambled = bytearray(whole)
        scrambled[random.integers(len(whole))] = random.choice(list(b'-9e.:<"[\n\0\xff'))
        path.write_bytes(scrambled)
        with suppress(StoreError):
            read(path)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("rows: 644", "rows: 643", "numbers, not"),
        ("rows: 644", "rows: 645", "numbers, not"),
        ("rows: 644", "rows: -644", "negative"),
        ("rows: 644\n      cols: 48", "rows: 48\n      cols: 644", "do not fit"),
        ("dt: d", "dt: 3u", "type"),
        ("data: [ -5, -5", "data: [ -5.5, -5", "integers"),
        ("data: [ -5, -5", "data: [ .Nan, -5", "other than numbers"),
        ("data: [ -5, -5", "data: [ 1e999, -5", "infinity"),
        ("threshold: 1234.5", "threshold: !!python/object/apply:os.getcwd []", "threshold is"),
    ],
)
def test_damage_is_named(split, tmp_path, old, new, cause):
    model = build(cv2.face, KINDS[0], split)
    model.write(str(path := tmp_path / "m.yml"))
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")
    with pytest.raises(StoreError, match=cause):
        read(path)


@pytest.mark.parametrize("name", ["m.yml", "m.xml", "m.json"])
@pytest.mark.parametrize("word", ["1.2.3", "5-3", "1e", "1e5e5", "--1", "-", ".", "1_0", "0x10", "1 2"])
def test_a_malformed_number_in_a_large_matrix_is_refused(split, tmp_path, name, word):
    build(cv2.face, KINDS[0], split).write(str(path := tmp_path / name))
    text = path.read_text("utf-8")
    number = re.compile(r"(?<= )0\.\d{9,}\b").search(text, len(text) // 2)
    path.write_text(text[: number.start()] + word + text[number.end() :], "utf-8")
    with pytest.raises(StoreError, match="numbers"):
        read(path)


def test_foreign_missing_untrained_and_oversized_files_are_refused(split, tmp_path):
    build(cv2.face, "FisherFaceRecognizer_create", split).write(str(tmp_path / "fisher.yml"))
    cv2.face.LBPHFaceRecognizer_create().write(str(tmp_path / "lbph.yml"))
    cv2.face.EigenFaceRecognizer_create().write(str(tmp_path / "blank.yml"))
    (tmp_path / "notes.yml").write_text("name: notes\n")
    head = b"%YAML:1.0\nopencv_eigenfaces:\n mean:\n  rows: 1\n  cols: COLS\n  dt: d\n  data: [ "
    (tmp_path / "huge.yml").write_bytes(head.replace(b"COLS", b"99999999999"))
    (tmp_path / "endless.gz").write_bytes(gzip.compress(head.replace(b"COLS", b"9") + b" " * 10**7))
    for name, cause in [
        ("fisher.yml", "FisherFaceRecognizer"),
        ("lbph.yml", "LBPH"),
        ("blank.yml", "before training"),
        ("notes.yml", "not a model"),
        ("missing.yml", "No such file"),
        ("huge.yml", "past the limit"),
        ("endless.gz", "longer than it declares"),
    ]:
        with pytest.raises((StoreError, LimitError), match=f"{name}.*{cause}"):
            read(tmp_path / name)


def test_writing_replaces_only_a_model_or_an_empty_file(split, tmp_path):
    model, path = build(face, KINDS[0], split), tmp_path / "m.yml"
    path.touch()
    model.write(path)
    build(cv2.face, KINDS[1], split).write(str(path))
    model.write(path)
    assert read(path).getNumComponents() == 47
    model.setLabelInfo(1, "bell\a")
    with pytest.raises(InputError, match="label 1"):
        model.write(path)
    path.write_text("settings: opencv_eigenfaces\n")
    with pytest.raises(StoreError, match="already exists"):
        model.write(path)
    assert path.read_text() == "settings: opencv_eigenfaces\n"
