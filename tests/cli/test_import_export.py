import csv
import json
import stat

import cv2
import numpy as np
import pytest
from PIL import Image

from eigenfaces import Gallery
from tests.cli.running import invoke

NAMES = [
    "Ada",
    "ada",
    "ADA-2",
    "../../outside",
    "..",
    "/root",
    "a\\b",
    "李 Zoë",
    "=1+1",
    'x;"=2+2',
    "gallery.json",
    "__MACOSX",
    "train",
]


def run(*arguments, **options):
    return invoke(*arguments, **options).output


def state(path, probes):
    with Gallery(path, create=False) as gallery:
        matches = [match.to_json() for match in gallery.identify_all(probes)]
        return gallery.people(), gallery.snapshot().settings, gallery.framing, matches


def assert_alike(copy, original, probes, tolerance=1e-5):
    """People are stored in another order, which can change a score's last digit."""
    (*found, matches), (*expected, originals) = state(copy, probes), state(original, probes)
    assert found == expected
    for match, first in zip(matches, originals, strict=True):
        numbers = {
            key: pytest.approx(first[key], rel=tolerance) for key in ("score", "threshold", "residual")
        }
        assert match == first | numbers
    return matches


@pytest.fixture(scope="module")
def crops(att_crops):
    """(people, 5, 56, 46)."""
    return np.array([each[:5, ::2, ::2] for each in att_crops.values() if len(each) >= 5])


@pytest.fixture
def club(crops, tmp_path):
    with Gallery(
        tmp_path / "club.gallery", method="eigenfaces", crops=True, false_accept_rate=0.05
    ) as gallery:
        gallery.enroll_all(dict(zip(NAMES, crops[:, :3], strict=False)), counter_examples=crops[-3:, 0])
    return gallery.path


def opencv_model(path, crops, kind="Eigen", *options, scale=1):
    model = getattr(cv2.face, f"{kind}FaceRecognizer_create")(*options)
    model.train(list(np.concatenate(crops[:, :4]) * scale), np.arange(4 * len(crops)) // 4)
    model.write(f"{path}?base64")
    return model


def test_a_folder_brings_back_the_same_names_and_answers(club, crops, tmp_path):
    with Gallery(club) as gallery:
        assert any(match.learned for match in gallery.learn(gallery.identify_all(crops[:2, 0] ^ 1)))
    run("export", club, out := tmp_path / "a" / "b" / "out")
    run("import", tmp_path / "copy.gallery", out)
    assert_alike(tmp_path / "copy.gallery", club, crops[:, 4])
    assert "already enrolled" in run("import", club, out)

    assert {path.name for path in tmp_path.iterdir()} == {"a", "club.gallery", "copy.gallery"}
    made = [out, *out.rglob("*")]
    assert len(list((tmp_path / "a").rglob("*"))) == len(made) + 1
    assert len({str(path).casefold() for path in made}) == len(made)
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in made)
    lines = (out / "people.csv").read_text("utf-8-sig").splitlines()
    for separator in ",;":
        cells = [cell for row in csv.reader(lines, delimiter=separator) for cell in row]
        assert not any(cell.lstrip(' "').startswith(tuple("=+-@")) for cell in cells)
    assert "of 13 people" in run("enroll", tmp_path / "listed.gallery", out / "people.csv", "--crops")


def test_a_photos_gallery_keeps_its_crops_and_its_detector(people, tmp_path):
    def photo(path):
        canvas = Image.new("L", (300, 260), 90)
        canvas.paste(Image.open(path), (110, 60))
        return canvas

    photos = {name: list(map(photo, paths[:4])) for name, paths in list(people.items())[:4]}
    with Gallery(tmp_path / "photos.gallery", photos=True) as gallery:
        gallery.enroll_all({name: each[:3] for name, each in photos.items()})
    run("export", gallery.path, tmp_path / "out")
    run("import", tmp_path / "copy.gallery", tmp_path / "out")
    probes = [each[3] for each in photos.values()]
    # Deep features are taken anew from the portraits, which are kept as JPEG.
    matches = assert_alike(tmp_path / "copy.gallery", gallery.path, probes, tolerance=0.05)
    assert sum(match["outcome"] == "known" for match in matches) >= 2
    (tmp_path / "out" / "detector.bin").unlink()
    assert "detector.bin: is missing" in run("import", tmp_path / "c.gallery", tmp_path / "out", status=1)


def test_export_overwrites_nothing(club, tmp_path):
    (tmp_path / "empty").mkdir()
    run("export", club, tmp_path / "empty")
    (tmp_path / "notes.yml").write_text("mine")
    for taken in (tmp_path / "empty", tmp_path / "notes.yml", club):
        assert "already exists" in run("export", club, taken, status=1)
    assert (tmp_path / "notes.yml").read_text() == "mine"
    assert "no such gallery" in run("export", tmp_path / "typo.gallery", tmp_path / "out", status=1)


def test_an_edited_folder_is_taken_as_it_stands(club, tmp_path):
    run("export", club, out := tmp_path / "out")
    (out / "Ada").rename(out / "Grace")
    (out / "train" / "1.png").write_bytes(b"")
    Image.new("L", (9, 9)).save(out / "train" / "2.png")
    output = run("import", tmp_path / "copy.gallery", out, status=1)
    assert "1.png" in output and "2.png: is not one of the exported crops" in output
    people = {person.name: person.images for person in state(tmp_path / "copy.gallery", [])[0]}
    assert (people["Grace"], people["train"], "Ada" in people) == (3, 1, False)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"version": 99}, "newer"),
        ({"format": "other"}, "damaged"),
        ({"names": {"Ada": "\x1b[2J"}}, "damaged"),
        ({"settings": {"method": "os.system"}}, "damaged"),
        ({"framing": None}, "damaged"),
    ],
)
def test_a_bad_manifest_makes_no_gallery(club, tmp_path, edit, cause):
    run("export", club, out := tmp_path / "out")
    manifest = out / "gallery.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | edit))
    assert cause in run("import", tmp_path / "copy.gallery", out, status=1)
    manifest.unlink()
    assert "eigenfaces enroll" in run("import", tmp_path / "copy.gallery", out, status=1)
    assert not (tmp_path / "copy.gallery").exists()


@pytest.mark.parametrize("scale", [1, 1 / 255])
def test_a_full_opencv_model_gives_back_its_pictures_and_names(crops, tmp_path, scale):
    model = opencv_model(tmp_path / "m.xml", crops[:4], scale=scale)
    for label, info in enumerate(["Ada", "Sam", "Sam"]):
        model.setLabelInfo(label, info)
    model.write(str(tmp_path / "m.xml"))
    run("import", tmp_path / "g.gallery", tmp_path / "m.xml", "--size", "46x56")
    with Gallery(tmp_path / "g.gallery") as gallery:
        for name, expected in zip(["Ada", "Sam (1)", "Sam (2)", "3"], crops, strict=False):
            np.testing.assert_array_equal([picture.crop for picture in gallery.pictures(name)], expected[:4])


@pytest.mark.parametrize(("kind", "components", "agreement"), [("Eigen", 20, 1), ("Fisher", 0, 0.8)])
def test_a_reduced_model_keeps_its_answers_and_names_no_stranger(
    crops, tmp_path, kind, components, agreement
):
    model = opencv_model(tmp_path / "m.yml", crops[:16], kind, components)
    path = tmp_path / "g.gallery"
    assert "likenesses" in run("import", path, tmp_path / "m.yml", "--size", "46x56")
    matches = state(path, crops[:16, 4])[-1]
    same = [
        match["nearest"] == str(model.predict(crop)[0])
        for match, crop in zip(matches, crops[:16, 4], strict=True)
    ]
    assert np.mean(same) >= agreement
    assert {match["outcome"] for match in matches} == {"known", "unknown"}
    assert {match["outcome"] for match in state(path, np.concatenate(crops[16:]))[-1]} == {"unknown"}
    assert "new gallery" in run("import", path, tmp_path / "m.yml", "--size", "46x56", status=1)


def test_a_reduced_model_keeps_its_own_threshold(crops, tmp_path):
    opencv_model(tmp_path / "m.yml", crops[:6], "Eigen", 5, 700.0)
    run("import", tmp_path / "g.gallery", tmp_path / "m.yml", "--size", "46x56")
    assert state(tmp_path / "g.gallery", [])[1].threshold == -700


def test_the_size_is_asked_for_and_a_wrong_one_refused(crops, club, tmp_path):
    opencv_model(model := tmp_path / "m.yml", crops[:3])
    assert "--size 46x56" in run("import", path := tmp_path / "g.gallery", model, status=2)
    assert "2,576 pixels" in run("import", path, model, "--size", "92x112", status=1)
    assert "scrambled" in run("import", path, model, "--size", "56x46", status=1)
    assert not path.exists()
    opencv_model(model, crops[:3, :, ::2, ::2])
    assert "crops at 46x56, not crops at 23x28" in run("import", club, model, "--size", "23x28", status=1)


@pytest.mark.parametrize(("method", "kind"), [("eigenfaces", "Eigen"), ("fisherfaces", "Fisher")])
def test_opencv_answers_as_the_gallery_whose_model_it_reads(club, crops, tmp_path, method, kind):
    run("refit", club, "--method", method)
    assert f"{kind}FaceRecognizer" in run("export", club, tmp_path / "m.xml")
    model = getattr(cv2.face, f"{kind}FaceRecognizer_create")()
    model.read(str(tmp_path / "m.xml"))
    for match, crop in zip(state(club, crops[:, 4])[-1], crops[:, 4], strict=True):
        label, distance = model.predict(crop)
        assert (model.getLabelInfo(label), distance) == (
            match["nearest"],
            pytest.approx(-match["score"], 1e-3),
        )


def test_another_method_is_exported_as_eigenfaces_and_comes_back_without_a_size(club, crops, tmp_path):
    run("refit", club, "--method", "subspaces")
    assert "no subspaces method" in run("export", club, tmp_path / "m.yml.gz")
    run("import", tmp_path / "copy.gallery", tmp_path / "m.yml.gz")
    people, *_, matches = state(tmp_path / "copy.gallery", crops[: len(NAMES), 0])
    assert people == state(club, [])[0]
    assert [(match["name"], match["score"]) for match in matches] == [
        (name, pytest.approx(0, abs=0.1)) for name in NAMES
    ]
