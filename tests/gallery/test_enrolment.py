import re
import shutil
import tracemalloc
import unicodedata

import numpy as np
import pytest
from PIL import Image

from eigenfaces import EigenfacesError, Gallery
from eigenfaces.gallery import intake, model_update
from eigenfaces.recognition.reading import Reader
from tests.generated import CROP_METHODS, crowd, pictures_of


@pytest.fixture
def gallery(tmp_path):
    with Gallery(tmp_path / "g.gallery") as opened:
        yield opened


def counts(gallery):
    return {person.name: person.images for person in gallery.people()}


def test_paths_arrays_and_pillow_images_give_the_same_crops(gallery, att, att_crops):
    report = gallery.enroll("Ada", [att["s2"][0], att_crops["s2"][1], Image.open(att["s2"][2])])
    assert report.added == {"Ada": 3}
    assert np.array_equal([picture.crop for picture in gallery.pictures("Ada")], att_crops["s2"][:3])


def test_one_picture_needs_no_list_and_colour_is_not_a_stack(gallery, att_crops):
    gallery.enroll("Ada", att_crops["s2"][0])
    gallery.enroll("Ada", np.dstack([att_crops["s2"][1]] * 3))
    assert counts(gallery) == {"Ada": 2}


def test_a_repeat_is_stored_once_and_a_second_name_is_a_conflict(gallery):
    first, second = pictures_of(0, 2)
    report = gallery.enroll_all({"Ada": [first, first], "Bo": [first, second]})
    assert counts(gallery) == {"Ada": 1, "Bo": 1}
    assert len(report.duplicates) == 1
    assert "already enrolled as Ada" in report.conflicts[0].message
    with pytest.raises(EigenfacesError, match="conflict"):
        gallery.enroll("Cy", first)


def test_composed_and_decomposed_names_are_one_person(gallery):
    gallery.enroll(unicodedata.normalize("NFD", "Zoë"), pictures_of(0, 1))
    gallery.enroll("Zoë ", pictures_of(0, 1, first=1))
    assert counts(gallery) == {"Zoë": 2}


def test_bad_files_are_named_and_the_rest_goes_on(gallery, faces_folder):
    person = next(faces_folder.iterdir())
    (person / "empty.jpg").touch()
    (person / "cut.pgm").write_bytes((person / "1.pgm").read_bytes()[:3000])
    (person / ".DS_Store").write_bytes(b"\0\0\0\1Bud1")
    report = gallery.enroll_all(faces_folder)
    assert sum(report.added.values()) == 24
    assert sorted(failure.file for failure in report.failures) == [
        str(person / "cut.pgm"),
        str(person / "empty.jpg"),
    ]
    assert report.skipped == [str(person / ".DS_Store")]
    with pytest.warns(UserWarning, match="empty.jpg"):
        gallery.enroll(person.name, [person / "empty.jpg", person / "1.pgm"])


def test_a_transposed_array_is_refused_with_both_shapes(gallery):
    gallery.enroll("Ada", pictures_of(0, 2))
    for use in (lambda array: gallery.enroll("Ada", array), gallery.identify):
        with pytest.raises(EigenfacesError, match=r"\(24, 28\).*\(28, 24\)"):
            use(pictures_of(0, 1)[0].T)


@pytest.mark.parametrize("method", CROP_METHODS)
def test_the_order_of_enrolment_does_not_change_the_model(tmp_path, method):
    people = crowd(range(6))
    with Gallery(tmp_path / "a", method=method) as at_once, Gallery(tmp_path / "b", method=method) as grown:
        at_once.enroll_all(people)
        for name in reversed(people):
            grown.enroll(name, people[name][::-1])
        for probe in (pictures_of(person, 1, first=9)[0] for person in (2, 40)):
            first, second = at_once.identify(probe)[0], grown.identify(probe)[0]
            assert (first.outcome, first.nearest) == (second.outcome, second.nearest)
            assert (first.score, first.threshold) == pytest.approx((second.score, second.threshold), rel=1e-5)


@pytest.mark.parametrize("method", CROP_METHODS)
def test_a_large_gallery_adds_at_once_and_refits_when_due(tmp_path, monkeypatch, method):
    monkeypatch.setattr(model_update, "ALWAYS_REFIT_PICTURES", 0)
    with Gallery(tmp_path / "g", method=method) as gallery:
        gallery.enroll_all(crowd(range(30)))
        fitted = gallery.snapshot().recogniser
        gallery.enroll("new", pictures_of(30, 3))
        assert gallery.snapshot().recogniser is fitted
        assert gallery.identify(pictures_of(30, 1, first=9)[0])[0].nearest == "new"
        gallery.enroll("newer", pictures_of(31, 3))
        assert gallery.snapshot().recogniser is not fitted


@pytest.mark.parametrize("method", CROP_METHODS)
@pytest.mark.parametrize("levels", [[0], [0, 1], [0, 128, 255]])
def test_flat_pictures_never_give_nan(tmp_path, method, levels):
    with Gallery(tmp_path / "g", method=method, components=50) as gallery:
        gallery.enroll_all({str(level): np.full((28, 24), level, np.uint8) for level in levels})
        for probe in (np.zeros((28, 24), np.uint8), pictures_of(0, 1)[0]):
            match = gallery.identify(probe)[0]
            assert np.isfinite([match.score, match.threshold, match.residual]).all()


def test_an_interrupted_enrolment_shows_nothing_and_then_carries_on(gallery, faces_folder, monkeypatch):
    monkeypatch.setattr(intake, "STAGE_SECONDS", -1)

    def interrupt(stage, done, total):
        if done == 10:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        gallery.enroll_all(faces_folder, progress=interrupt)
    assert gallery.people() == []

    # A file that changed meanwhile is read again.
    changed = sorted(faces_folder.iterdir(), key=lambda folder: int(folder.name[1:]))[0] / "1.pgm"
    Image.open(changed).transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(changed)
    opened, load = [], Reader.read
    monkeypatch.setattr(Reader, "read", lambda *arguments: opened.append(1) or load(*arguments))
    report = gallery.enroll_all(faces_folder)
    assert (report.resumed, len(opened)) == (9, 15)
    assert set(counts(gallery).values()) == {4}
    assert any(
        np.array_equal(held.crop, Image.open(changed)) for held in gallery.pictures(changed.parent.name)
    )


def test_a_gallery_needs_neither_its_sources_nor_its_place(tmp_path, faces_folder, people):
    with Gallery(tmp_path / "g") as gallery:
        gallery.enroll_all(faces_folder)
        name = gallery.people()[0].name
        before = gallery.identify(people[name][5])
    shutil.rmtree(faces_folder)
    with Gallery((tmp_path / "g").rename(tmp_path / "moved ?#%20é")) as gallery:
        gallery.refit()
        assert gallery.identify(people[name][5])[0].score == pytest.approx(before[0].score)


def test_options_are_stored_and_cannot_contradict_the_gallery(tmp_path):
    Gallery(tmp_path / "g", method="eigenfaces", size=(12, 14), false_accept_rate=0.05).close()
    with Gallery(tmp_path / "g") as gallery:
        gallery.enroll("Ada", map(Image.fromarray, pictures_of(0, 3)))
        state = gallery.snapshot()
    assert (state.settings.method, state.settings.false_accept_rate, state.framing.size) == (
        "eigenfaces",
        0.05,
        (12, 14),
    )
    for option in ({"method": "local"}, {"size": (24, 28)}, {"photos": True}, {"components": 3}):
        with pytest.raises(EigenfacesError, match=r"refit|new gallery"):
            Gallery(tmp_path / "g", **option)


def test_a_refit_outranks_the_options_given_on_opening(tmp_path):
    with Gallery(tmp_path / "g", method="eigenfaces", components=2, threshold=-500) as gallery:
        gallery.enroll_all(crowd(range(3)))
        gallery.refit(method="local")
        gallery.enroll_all(crowd([3]))
        settings = gallery.snapshot().settings
        assert (settings.method, settings.components, settings.threshold) == ("local", None, None)
    with Gallery(tmp_path / "g", method="local", false_accept_rate=0.05) as gallery:
        gallery.refit(threshold=0.5)
        assert gallery.identify(pictures_of(0, 1)[0])[0].threshold == 0.5
        with Gallery(tmp_path / "g") as other:
            other.refit(method="subspaces")
        assert gallery.summary()["method"] == "subspaces"


@pytest.mark.parametrize(
    "option",
    [{"method": "pca"}, {"size": (0, 4)}, {"components": 0}, {"false_accept_rate": 5}, {"threshold": np.nan}],
)
def test_a_bad_option_makes_no_file(tmp_path, option):
    with pytest.raises(EigenfacesError):
        Gallery(tmp_path / "g", **option)
    assert not list(tmp_path.iterdir())


def test_counter_examples_are_refused_afterwards(tmp_path):
    rivals = np.clip(pictures_of(0, 30, first=50) * 0.97 + pictures_of(1, 30) * 0.03, 0, 255).astype(np.uint8)
    with Gallery(tmp_path / "g", method="subspaces") as gallery:
        gallery.enroll("Ada", pictures_of(0, 12))
        before = sum(match.name == "Ada" for match in gallery.identify_all(rivals))
        assert gallery.enroll("Ada", [], counter_examples=rivals).counter_examples == 30
        assert sum(match.name == "Ada" for match in gallery.identify_all(rivals)) <= 1 < before
        assert counts(gallery) == {"Ada": 12}


@pytest.mark.parametrize("method", CROP_METHODS)
def test_a_budget_is_kept_or_refused_before_the_pictures_are_read(tmp_path, att_crops, method):
    with Gallery(tmp_path / "g", method=method) as gallery:
        read = []
        with pytest.raises(EigenfacesError, match="allow more memory") as refusal:
            gallery.enroll_all(att_crops, memory="5MB", progress=lambda *step: read.append(step))
        assert not read
        budget = 1.02e6 * float(re.search(r"about ([\d.]+) MB", str(refusal.value))[1])
        tracemalloc.start()
        try:
            gallery.enroll_all(att_crops, memory=int(budget))
            assert tracemalloc.get_traced_memory()[1] <= budget
        finally:
            tracemalloc.stop()
