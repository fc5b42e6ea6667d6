import os
import shutil
import time

import pytest
from PIL import Image

from eigenfaces import EigenfacesError, Gallery, Library
from eigenfaces.imaging.framing import Framing
from eigenfaces.library import scanning, survey
from eigenfaces.library.catalogue import Catalogue
from tests.library.exiftool import write_regions
from tests.library.roll import HEIGHT, TILE, each


def counts(report):
    return {key: value for key, value in vars(report).items() if value and isinstance(value, int)}


@pytest.fixture
def decoded(monkeypatch):
    """The names of the pictures that get decoded."""
    names, load = [], Framing.load
    monkeypatch.setattr(Framing, "load", lambda *given: names.append(given[2]) or load(*given))
    return names


def test_only_new_photos_are_read_and_none_is_written_to(roll, decoded):
    roll.add("empty.jpg")
    roll.add("@eaDir/thumb.jpg", ("Cal", 0))
    roll.add("Private/a.jpg", ("Cal", 1))
    (roll.folder / "raw.CR2").write_bytes(b"raw")
    before = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in roll.folder.rglob("*.*")}
    assert counts(roll.scan(exclude="private")) == {"added": 10, "faces": 9, "skipped": 1}
    assert before == {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in roll.folder.rglob("*.*")}
    decoded.clear()
    revision = roll.library.revision()
    assert counts(roll.scan(exclude="private")) == {"unchanged": 10, "skipped": 1}
    assert roll.library.revision() == revision
    new = roll.add("2022/new.jpg", ("Ada", 6), ("Bob", 6))
    assert counts(roll.scan(exclude="private")) == {"added": 1, "faces": 2, "unchanged": 10, "skipped": 1}
    assert decoded == [str(new)]


def test_moves_copies_and_removals_are_noticed_without_decoding(named, decoded):
    face = named.face("Ada-0")
    (named.folder / "2020/Ada-0.jpg").rename(named.folder / "moved.jpg")
    shutil.copy(named.folder / "2021/Ada-1.jpg", named.folder / "copy.jpg")
    (named.folder / "2020/Ada-2.jpg").unlink()
    os.utime(named.folder / "2021/Ada-3.jpg", (0, 0))
    assert counts(named.scan()) == {"moved": 1, "duplicates": 1, "removed": 1, "unchanged": 7}
    assert decoded == []
    assert named.found("Ada") == ["Ada-1", "Ada-3", "Ada-4", "moved"]
    assert named.face("moved").id == face.id
    (named.folder / "2021/Ada-1.jpg").unlink()
    assert "copy" in named.found("Ada")


def test_a_missing_photo_is_kept_for_a_month(named, tmp_path, monkeypatch):
    faces = [named.face("Ada-0").id, named.face("Ada-2").id]
    for stem in ("Ada-0", "Ada-2"):
        (named.folder / f"2020/{stem}.jpg").rename(tmp_path / f"{stem}.jpg")
    named.scan()
    (tmp_path / "Ada-0.jpg").rename(named.folder / "back.jpg")
    later = time.time() + 31 * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert counts(named.scan()) == {"moved": 1, "unchanged": 7}
    assert list(named.library.thumbnails(faces)) == faces[:1]


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_an_unplugged_folder_keeps_its_faces_and_can_be_named(roll, tmp_path, leaves_mount_point):
    roll.scan()
    roll.folder.rename(tmp_path / "away")
    if leaves_mount_point:
        roll.folder.mkdir()
    report = roll.scan()
    assert (report.unplugged, report.removed, report.failures) == ([str(roll.folder)], 0, [])
    assert roll.name("Ada").enrolled
    assert roll.found("Ada") == each("Ada", range(5))
    assert roll.gallery.identify(tmp_path / "away/2020/Ada-0.jpg")[0].name == "Ada"


def test_a_disk_that_was_mounted_below_the_folder_is_unplugged_too(roll, monkeypatch):
    disk, is_mount = roll.folder / "2021", os.path.ismount
    with monkeypatch.context() as patch:
        patch.setattr(survey.os.path, "ismount", lambda path: str(path) == str(disk) or is_mount(path))
        roll.scan()
    shutil.rmtree(disk)
    assert roll.scan().unplugged == [str(disk)]
    assert roll.library.overview().photos == 9


def test_an_interrupted_scan_carries_on_while_others_read(roll, decoded, monkeypatch):
    monkeypatch.setattr(scanning, "_COMMIT_SECONDS", 0)
    seen = []

    def interrupt(stage, done, total):
        with Gallery(roll.gallery.path, create=False) as other:
            seen.append(Library(other).overview().photos)
        if done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        roll.scan(progress=interrupt)
    assert seen == [1, 2, 3, 4]
    assert counts(roll.scan()) == {"added": 5, "faces": 5, "unchanged": 4}
    assert [len(group.faces) for group in roll.library.unnamed()] == [5, 4]


def test_an_edit_keeps_the_users_word_but_another_photo_does_not(named):
    named.library.reject([named.face("Ada-0").id], "Ada")
    named.library.confirm([named.face("Ada-2").id], "Ada")
    with Image.open(path := named.folder / "2020/Ada-0.jpg") as image:
        image.point(lambda value: 0.9 * value).save(path, quality=90)
    named.add("2020/Ada-2.jpg", ("Cal", 0))
    assert named.scan().changed == 2
    assert named.found("Ada") == each("Ada", [1, 3, 4])


def test_bad_files_are_named_and_the_rest_is_scanned(roll, tmp_path):
    (roll.folder / "broken.jpg").write_bytes(b"not a picture")
    odd = roll.add(os.fsdecode(b"caf\xe9.jpg"), ("Cal", 0))
    report = roll.scan()
    assert [failure.file for failure in report.failures] == [str(roll.folder / "broken.jpg")]
    assert (report.added, roll.library.faces_in(odd)[0].file) == (10, str(odd))
    with pytest.raises(EigenfacesError, match="no such folder"):
        roll.library.scan(tmp_path / "typo")


def test_a_face_takes_a_few_kilobytes_and_damage_changes_no_name(named):
    face, kind = named.face("Ada-0").id, Catalogue(named.gallery.writer).packer().kind
    with named.gallery.writer.database.read() as records:
        [content] = records.collection.features([face], kind).values()
    assert len(content) + len(named.library.thumbnails([face])[face]) <= 4250
    stored = named.gallery.path.read_bytes()
    with named.gallery.path.open("r+b") as file:
        file.write(stored.replace(content[-200:], bytes(200)))
    with Gallery(named.gallery.path) as gallery:
        with gallery.writer.database.read() as records:
            assert records.collection.features([face], kind) == {}
        gallery.refit()
        assert Library(gallery).face(face).name == "Ada"
        with gallery.writer.database.read() as records:
            assert list(records.collection.features([face], kind)) == [face]


def test_a_photo_is_given_out_only_as_it_was_scanned(named):
    face, path = named.face("Ada-0"), named.folder / "2020/Ada-0.jpg"
    assert named.library.read_photo(face.id) == path.read_bytes()
    path.write_bytes(b"something private")
    with pytest.raises(EigenfacesError, match="has changed or gone"):
        named.library.read_photo(face.id)


def test_a_forgotten_face_stays_erased_when_its_photo_gets_new_metadata(named):
    photo = named.add("both.jpg", ("Ada", 1), ("Bob", 1))
    named.scan()
    named.gallery.forget("Ada")
    write_regions(photo, (2 * TILE, HEIGHT), {"Ada": (0.19, 0.47, 0.2, 0.42)})
    (named.folder / "both.xmp").write_bytes(b"<broken")
    report = named.scan()
    assert (report.changed, report.faces, report.failures, len(report.notes)) == (1, 1, [], 1)
    assert [face.name for face in named.library.faces_in(photo)] == ["Bob"]
    assert [person.name for person in named.gallery.people()] == ["Bob"]
