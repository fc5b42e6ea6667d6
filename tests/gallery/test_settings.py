import pytest

from eigenfaces import EigenfacesError, Gallery
from tests.cli.running import invoke as run
from tests.generated import crowd, pictures_of


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"method": "subspaces", "threshold": 1200}, "did you mean -1200"),
        ({"method": "local", "threshold": 1.5}, "at most 1"),
        ({"threshold": 40}, "at most 1"),
        ({"method": "local", "features": "pixels"}, "choose eigenfaces, subspaces, fisherfaces"),
    ],
)
def test_impossible_settings_are_refused_before_a_file_is_made(tmp_path, options, advice):
    with pytest.raises(EigenfacesError, match=advice):
        Gallery(tmp_path / "g", **options)
    assert not list(tmp_path.iterdir())


def test_an_unreachable_threshold_is_refused_for_the_stored_method(tmp_path):
    with Gallery(tmp_path / "g", method="eigenfaces") as gallery:
        gallery.enroll_all(crowd(range(3)))
        with pytest.raises(EigenfacesError, match=r"did you mean -0\.5"):
            gallery.refit(threshold=0.5)
    with pytest.raises(EigenfacesError, match="did you mean -1200"):
        Gallery(tmp_path / "g", threshold=1200)


def test_a_rate_that_nothing_can_measure_is_neither_shown_nor_taken(tmp_path):
    with Gallery(tmp_path / "g", method="subspaces") as gallery:
        gallery.enroll("two", pictures_of(2, 20))
        assert gallery.summary()["false_accept_rate"] is None
        with pytest.raises(EigenfacesError, match="counter-examples"):
            gallery.refit(false_accept_rate=0.05)
    assert "False-accept rate" not in run("info", tmp_path / "g").stdout
    with Gallery(tmp_path / "g", false_accept_rate=0.05) as gallery:
        for attempt in (gallery.identify, lambda picture: gallery.enroll("two", picture)):
            with pytest.raises(EigenfacesError, match="counter-examples"):
                attempt(pictures_of(2, 1, first=30)[0])
        gallery.enroll_all({}, counter_examples=[pictures_of(other, 1)[0] for other in range(10, 40)])
        assert gallery.summary()["false_accept_rate"] == 0.05


def test_a_dry_run_reports_and_stores_nothing(faces_folder, tmp_path):
    path = tmp_path / "g"
    assert "Would enrol 24 pictures of 6 people" in run("enroll", path, faces_folder, "--dry-run").stdout
    assert not path.exists()
    first = sorted(faces_folder.iterdir())[0]
    run("enroll", path, first, "--names-from", "folder")
    before = path.read_bytes()
    (report,) = run("enroll", path, faces_folder, "--dry-run", "--json").lines
    assert (len(report["added"]), len(report["duplicates"]), path.read_bytes()) == (5, 4, before)


def test_the_summary_names_who_got_no_picture_and_who_differs_by_case(faces_folder, tmp_path):
    first, second = sorted(faces_folder.iterdir())[:2]
    run("enroll", tmp_path / "g", first, "--name", second.name.upper())
    (faces_folder / "Ada").mkdir()
    (faces_folder / "Ada" / "1.jpg").touch()
    result = run("enroll", tmp_path / "g", faces_folder, status=1)
    assert f"no picture of Ada, {first.name}" in result.stdout
    assert f"{second.name.upper()} and {second.name} differ only by case" in result.stderr
