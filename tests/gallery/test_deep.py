"""The default for photos: choosing it, falling back from it, and moving a gallery to it."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from eigenfaces import EigenfacesError, Gallery
from eigenfaces.features.deep import DeepFeatures
from eigenfaces.imaging import finder, networks
from tests.cli.running import invoke as run
from tests.generated import crowd


def photo(*paths):
    """AT&T faces side by side on a plain ground."""
    canvas = Image.new("RGB", (130 + 170 * len(paths), 260), (90, 90, 90))
    for place, path in enumerate(paths):
        canvas.paste(Image.open(path), (110 + 170 * place, 60))
    return canvas


@pytest.fixture(scope="module")
def cast(people):
    return dict(zip(("Ada", "Ben", "Cy", "Dee", "Eve", "Fay", "Gus"), people.values(), strict=False))


@pytest.fixture(autouse=True)
def photos(cast, tmp_path, monkeypatch):
    """The working folder, whose `photos` hold three each of Ada, Ben and Cy."""
    monkeypatch.chdir(tmp_path)
    for name in ("Ada", "Ben", "Cy"):
        (tmp_path / "photos" / name).mkdir(parents=True)
        for number, path in enumerate(cast[name][:3]):
            photo(path).save(f"photos/{name}/{number}.png")


@pytest.fixture
def offline(monkeypatch, tmp_path):
    """Hides the networks, the user's own cached copies too. Gives a function that brings them back."""
    with monkeypatch.context() as hidden:
        hidden.delenv("EIGENFACES_SFACE", raising=False)
        hidden.delenv("EIGENFACES_YUNET", raising=False)
        hidden.setattr(networks, "_hub_copies", lambda *arguments: ())
        yield hidden.undo


def names(path, cast):
    with Gallery(path, create=False) as gallery:
        return [gallery.identify(photo(paths[4]))[0].name for paths in cast.values()]


MEMBERS_ALONE = ["Ada", "Ben", "Cy", None, None, None, None]


def test_photos_get_deep_and_a_copy_answers_without_the_networks(sface, cast, request):
    assert "Its method is deep" in run("enroll", "g", "photos").stderr
    run("export", "g", "out")
    request.getfixturevalue("offline")
    run("import", "imported", "out")
    assert names(shutil.copy("g", "copy"), cast) == names("imported", cast) == MEMBERS_ALONE


def test_without_the_network_one_line_says_so_and_deep_by_name_is_an_error(offline, tmp_path):
    (line,) = (line for line in run("enroll", "g", "photos").stderr.splitlines() if "SFace" in line)
    assert all(words in line for words in ("local", "few unposed", "EIGENFACES_SFACE", "refit"))
    assert "EIGENFACES_SFACE" in run("refit", "g", "--method", "deep", status=1).stderr
    assert run("info", "g", "--json").lines[0]["method"] == "local"
    for options in (["--method", "deep"], ["--method", "subspaces", "--features", "deep"]):
        assert "EIGENFACES_SFACE" in run("enroll", "new", "photos", *options, status=1).stderr
    assert not (tmp_path / "new").exists()
    with Gallery("other") as gallery, pytest.warns(UserWarning, match="SFace"):
        gallery.enroll("Ada", "photos/Ada/0.png")


def test_a_refit_upgrades_both_networks_without_the_photos(sface, offline, cast):
    run("enroll", "g", "photos")
    assert run("info", "g", "--json").lines[0]["detector"] == "cascade"
    shutil.rmtree("photos")
    offline()
    assert "YuNet" in run("refit", "g", "--method", "deep").stderr
    (info,) = run("info", "g", "--json").lines
    assert (info["method"], info["detector"], info["images"]) == ("deep", "yunet", 9)
    assert names("g", cast) == MEMBERS_ALONE
    run("refit", "g", "--method", "local")
    assert run("info", "g", "--json").lines[0]["bytes"] < info["bytes"] - 5e6


def test_grey_crops_without_portraits_serve_deep(sface, cast):
    run("enroll", "g", "photos", "--method", "local")
    with closing(sqlite3.connect("g")) as connection:  # as a gallery of format 1 is after its migration
        connection.executescript("DELETE FROM portraits; DELETE FROM places")
    run("refit", "g", "--method", "deep")
    assert names("g", cast) == MEMBERS_ALONE


def test_photos_enrolled_again_after_an_upgrade_replace_their_earlier_cuts(sface, offline, cast):
    run("enroll", "g", "photos")
    offline()
    run("refit", "g", "--method", "deep")
    assert run("enroll", "g", "photos").stdout == "Enrolled 0 pictures; 9 already enrolled.\n"
    run("enroll", "fresh", "photos")
    with Gallery("g") as gallery, Gallery("fresh") as fresh:
        assert gallery.people() == fresh.people()
        probe = photo(cast["Ben"][4])
        assert gallery.identify(probe)[0].score == pytest.approx(fresh.identify(probe)[0].score, abs=1e-4)


def test_format_1_gets_portraits_from_its_photos_but_not_from_a_changed_file(sface, cast):
    run("enroll", "g", "photos")
    with closing(sqlite3.connect("g")) as connection:
        connection.executescript("DELETE FROM portraits; DELETE FROM places")
    photo(cast["Dee"][0]).save("photos/Ada/0.png")
    run("enroll", "g", "photos/Ada/0.png", "--name", "Ada")
    run("enroll", "g", "photos/Ada/1.png", "--name", "Ada")
    with Gallery("g") as gallery:
        faces = gallery.faces("Ada")
        assert [faces[picture].portrait is not None for picture in sorted(faces)] == [
            False,
            True,
            False,
            True,
        ]


@pytest.mark.parametrize("kind", ["faces", "patterns"])
def test_crops_keep_local_and_never_download(kind, cast, monkeypatch):
    asked = []
    monkeypatch.setattr(networks, "_hub_copies", lambda network, download: asked.append(download) or ())
    monkeypatch.delenv("EIGENFACES_SFACE", raising=False)
    monkeypatch.delenv("EIGENFACES_YUNET", raising=False)
    with Gallery("g") as gallery:
        report = gallery.enroll_all(
            {name: paths[:3] for name, paths in cast.items()} if kind == "faces" else crowd(range(3))
        )
        assert (gallery.summary()["method"], report.notes, any(asked)) == ("local", [], False)


def test_deep_refuses_things_that_are_not_faces(sface):
    with Gallery("g", method="deep") as gallery, pytest.raises(EigenfacesError, match="only faces"):
        gallery.enroll_all(crowd(range(3)))


@pytest.mark.parametrize("features", ["local", "deep"])
@pytest.mark.parametrize("method", ["eigenfaces", "subspaces", "fisherfaces"])
def test_the_classical_methods_run_on_other_features(sface, cast, method, features):
    with Gallery("g", method=method, features=features) as gallery:
        gallery.enroll_all("photos")
        assert [gallery.identify(photo(cast[name][4]))[0].nearest for name in ("Ben", "Cy")] == ["Ben", "Cy"]
    with pytest.raises(EigenfacesError, match="its features is"):
        Gallery("g", features="pixels")


def test_a_change_describes_only_its_new_pictures(sface, cast, monkeypatch):
    described, describe = [], DeepFeatures.describe
    with Gallery("g") as gallery:
        gallery.enroll_all("photos")
        monkeypatch.setattr(
            DeepFeatures, "describe", lambda *both: described.extend(both[1]) or describe(*both)
        )
        gallery.enroll("Dee", photo(cast["Dee"][0]))
        gallery.forget("Ben")
        gallery.refit()
    assert len(described) == 1


def test_forgetting_erases_portraits_and_features(sface, cast):
    with Gallery("g") as gallery, Gallery("never") as never:
        gallery.enroll_all("photos")
        with gallery.writer.database.read() as records:
            parts = [
                records.part(part, picture)
                for part in ("portraits", "features", "places")
                for picture in gallery.faces("Ben")
            ]
        secrets = [part[-40:] for part in parts]
        assert all(secret in gallery.path.read_bytes() for secret in secrets)
        gallery.forget("Ben")
        assert not any(secret in gallery.path.read_bytes() for secret in secrets)
        never.enroll_all(["photos/Ada", "photos/Cy"], names_from="folder")
        probe = photo(cast["Ben"][4])
        assert gallery.identify(probe)[0].score == pytest.approx(never.identify(probe)[0].score, abs=5e-3)


@pytest.mark.parametrize("table", ["networks", "portraits", "features"])
def test_a_refit_repairs_what_can_be_had_again(sface, cast, table):
    run("enroll", "g", "photos")
    with closing(sqlite3.connect("g")) as connection:
        connection.executescript(f"UPDATE {table} SET content = zeroblob(length(content))")
    assert "damaged" in run("refit", "g").stderr
    assert names("g", cast) == MEMBERS_ALONE


def test_one_face_of_a_group_photo_by_number_or_by_box(sface, cast):
    photo(cast["Dee"][0], cast["Eve"][0], cast["Fay"][0]).save("team.png")
    run("enroll", "g", "photos")
    boxes = [line["box"] for line in run("identify", "g", "team.png", "--json").lines]
    middle = int(np.argsort([box[0] for box in boxes])[1])
    run("enroll", "g", "team.png", "--face", middle + 1, "--name", "Eve")
    assert "has 3 faces" in run("enroll", "g", "team.png", "--face", 4, "--name", "Eve", status=1).stderr
    with Gallery("g") as gallery:
        assert gallery.identify(photo(cast["Eve"][4]))[0].name == "Eve"
        assert [match.name for match in gallery.identify("team.png", box=boxes[middle])] == ["Eve"]
        (face,) = gallery.faces("Eve").values()
        assert (face.box, face.portrait.shape) == (boxes[middle], (160, 160, 3))


def test_a_collage_names_both_faces_and_a_rematch_needs_no_photo(sface, cast):
    with Gallery("g") as gallery:
        gallery.enroll_all("photos")
        matches = gallery.identify(photo(cast["Ben"][3], cast["Ben"][4], cast["Dee"][4]))
        assert sorted(match.name or "" for match in matches) == ["", "Ben", "Ben"]
        assert [bool(match.reason) for match in matches] == [match.name is None for match in matches]
        gallery.enroll("Dee", photo(cast["Dee"][0]))
        assert sorted(match.name for match in gallery.rematch(matches)) == ["Ben", "Ben", "Dee"]


def test_a_rematch_keeps_pictures_in_memory_apart(sface, cast):
    blank = Image.new("RGB", (300, 260))
    with Gallery("g") as gallery:
        gallery.enroll_all("photos")
        pictures = [photo(cast["Ben"][3]), photo(cast["Ben"][4]), blank, blank]
        matches = [match for picture in pictures for match in gallery.identify(picture)]
        assert [match.name for match in gallery.rematch(matches)] == ["Ben", "Ben", None, None]


def test_a_name_whose_pictures_show_several_people_is_not_enrolled(sface, cast):
    for number, name in enumerate(("Dee", "Eve", "Fay", "Gus"), 1):
        photo(cast[name][0]).save(f"badge_00{number}.png")
    result = run("enroll", "g", "photos", *(f"badge_00{number}.png" for number in range(1, 5)), status=1)
    assert "under the name badge show several people" in result.stderr
    assert "no picture of badge" in result.stdout
    assert [line["name"] for line in run("people", "g", "--json").lines] == ["Ada", "Ben", "Cy"]


def test_two_names_of_one_person_are_pointed_out(sface, cast):
    with Gallery("g") as gallery:
        assert gallery.enroll_all("photos").notes == []
        (note,) = gallery.enroll("Benjamin", [photo(path) for path in cast["Ben"][3:6]]).notes
    assert note.startswith("Ben and Benjamin look like one person")
    assert "Ben and Benjamin look alike" in run("info", "g").stdout


def test_a_tiny_face_is_refused_with_its_width(sface, cast):
    tiny = photo(cast["Ada"][4]).resize((64, 55), Image.Resampling.LANCZOS)
    with Gallery("g") as gallery:
        gallery.enroll_all("photos")
        (match,) = gallery.learn(gallery.identify(tiny))
        assert (match.outcome, match.learned) == ("unknown", None)
        assert match.reason == f"too small: {match.box[2]} pixels wide"
        with pytest.raises(EigenfacesError, match="too small"):
            gallery.enroll("Ada", tiny)


def test_a_face_number_that_is_no_number_is_refused(sface):
    with Gallery("g") as gallery, pytest.raises(EigenfacesError, match="by its number"):
        gallery.enroll("Ada", "photos/Ada/0.png", face="1")


def test_an_error_that_is_not_the_files_fault_still_names_it(sface, monkeypatch):
    run("enroll", "g", "photos")
    monkeypatch.setattr("eigenfaces.extras.installed", lambda extra: False)
    finder._detector.cache_clear()
    (line,) = run("identify", "g", "photos/Ada/0.png", "--json", status=1).lines
    assert line["message"].startswith(f"{line['file']}: ") and "photos extra" in line["message"]
