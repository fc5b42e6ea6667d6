import numpy as np
import pytest

from eigenfaces import Gallery
from eigenfaces.errors import NotFoundError, StoreError
from eigenfaces.report import write_report
from tests.generated import crowd, pictures_of

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def canvas(page, number):
    pixels = page.evaluate(
        """number => {
            const canvas = document.querySelectorAll("canvas")[number];
            const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
            copy.drawImage(canvas, 0, 0);
            const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
            return data.filter((_, at) => at % 4 == 0).join();
        }""",
        number,
    )
    return np.array(pixels.split(","), float)


def test_the_page_is_whole_honest_and_keeps_names_as_text(galleries, method, enrolled, open_page, tmp_path):
    page = open_page(write_report(galleries(method), tmp_path / "report.html"))
    assert "contains faces" in page.inner_text("header")
    for anchor in ("eigenfaces", "spectrum", "map", "scores"):
        assert page.locator(f"#{anchor} img").count() == 1
    assert sorted(page.locator("#people bdi").all_text_contents()) == sorted(enrolled)
    assert ("take no part" in page.inner_text("#eigenfaces")) == (method in ("deep", "local", "subspaces"))


def test_the_keyboard_rebuilds_a_face_as_an_svd_does(galleries, enrolled, open_page, tmp_path):
    page = open_page(write_report(galleries("eigenfaces"), tmp_path / "report.html"))
    rows = np.concatenate(list(enrolled.values())).reshape(24, -1).astype(float)
    mean = rows.mean(axis=0)
    basis = np.linalg.svd(rows - mean, full_matrices=False)[2]
    for _ in range(page.locator("nav a").count() + 1):
        page.keyboard.press("Tab")
    faces = set()
    for keys, count in (("Home", 0), ("ArrowRight", 1), ("End", 10), ("Tab ArrowRight", 10)):
        for key in keys.split():
            page.keyboard.press(key)
        face = canvas(page, 0)
        rebuilt = mean + (face - mean) @ basis[:count].T @ basis[:count]
        assert np.abs(canvas(page, 1) - rebuilt.clip(0, 255)).max() < 3
        assert f"off by {np.sqrt(np.mean((face - rebuilt) ** 2)):.1f} " in page.inner_text("#rebuild-label")
        faces.add(np.flatnonzero((rows == face).all(axis=1)).item())
    assert len(faces) == 2


def test_the_rebuilt_face_fills_a_projector(galleries, open_page, tmp_path):
    page = open_page(write_report(galleries("eigenfaces"), tmp_path / "report.html"))
    page.set_viewport_size({"width": 1920, "height": 1080})
    face, slider = (page.locator(each).bounding_box() for each in ("canvas >> nth=1", "#rebuild-slider"))
    assert face["height"] > 540
    assert slider["y"] + slider["height"] - face["y"] < 1080


def test_one_picture_is_enough(method, enrolled, open_page, tmp_path):
    with Gallery(tmp_path / "g.gallery", method=method, crops=True) as gallery:
        gallery.enroll(
            "only", enrolled["fifth"][0] if method == "deep" else pictures_of(0, 1, size=(300, 40))
        )
        page = open_page(write_report(gallery, tmp_path / "report.html"))
    assert "1 picture of 1 person" in page.inner_text("header")
    assert "The mean alone: off by 0.0" in page.inner_text("#rebuild-label")
    assert "nan" not in page.inner_text("main").lower().split()


def test_a_crowd_is_sampled_and_says_so(tmp_path):
    with Gallery(tmp_path / "g.gallery", method="eigenfaces", crops=True) as gallery:
        gallery.enroll_all(crowd(range(500), 2))
        text = write_report(gallery, tmp_path / "report.html").read_text(encoding="utf-8")
    assert "1,000 pictures of 500 people. Shown is a sample: 200 pictures of 100 people" in text
    assert "does not store the rest" in text
    assert text.count("<img") < 60


def test_only_an_earlier_report_is_replaced(galleries, tmp_path):
    gallery, path = galleries("eigenfaces"), tmp_path / "report.html"
    assert write_report(gallery, path).read_bytes() == write_report(gallery, path).read_bytes()
    path.write_text("<!doctype html>mine")
    for taken in (path, gallery.path):
        before = taken.read_bytes()
        with pytest.raises(StoreError, match="already exists"):
            write_report(gallery, taken)
        assert taken.read_bytes() == before


def test_an_empty_gallery_has_no_report(tmp_path):
    with Gallery(tmp_path / "g.gallery") as gallery, pytest.raises(NotFoundError, match="enrol someone"):
        write_report(gallery, tmp_path / "report.html")
