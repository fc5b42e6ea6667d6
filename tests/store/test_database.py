import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest

from eigenfaces import EigenfacesError, Gallery
from eigenfaces.sources.collect import collect
from tests.generated import crowd, pictures_of


@pytest.fixture
def path(tmp_path):
    with Gallery(tmp_path / "g.gallery") as gallery:
        gallery.enroll_all(crowd(range(3)))
    return gallery.path


def run(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


DAMAGE = {
    "half": (lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]), "cut off"),
    "last byte": (lambda path: path.write_bytes(path.read_bytes()[:-1]), "cut off"),
    "one byte left": (lambda path: path.write_bytes(b"S"), "not a gallery"),
    "text": (lambda path: path.write_text("my notes\n" * 50), "not a gallery"),
    "foreign": (lambda path: (path.unlink(), run(path, "CREATE TABLE notes (text)")), "not a gallery"),
    "newer": (lambda path: run(path, "PRAGMA user_version = 99"), "upgrade"),
    "trigger": (
        lambda path: run(path, "CREATE TRIGGER t AFTER INSERT ON people BEGIN DELETE FROM crops; END"),
        "damaged",
    ),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_what_is_not_a_sound_gallery_is_refused_untouched(path, kind):
    damage, cause = DAMAGE[kind]
    damage(path)
    before = path.read_bytes()
    with pytest.raises(EigenfacesError, match=f"g.gallery.*{cause}"):
        Gallery(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_gallery_is_one_file_that_only_its_owner_reads(path):
    assert list(path.parent.iterdir()) == [path]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_gallery_in_memory_writes_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Gallery(":memory:") as gallery, Gallery(":memory:") as other:
        gallery.enroll_all(crowd(range(3)))
        assert gallery.identify(pictures_of(1, 1, first=9)[0])[0].nearest == "p1"
        with pytest.raises(EigenfacesError, match="already enrolled"):
            gallery.rename("p0", "p1")
        gallery.forget("p1")
        assert (sorted(gallery.snapshot().names), other.people()) == (["p0", "p2"], [])
    assert not list(tmp_path.iterdir())


def test_an_empty_file_becomes_a_private_gallery(tmp_path):
    (tmp_path / "g").touch(mode=0o644)
    with Gallery(tmp_path / "g") as gallery:
        assert gallery.people() == []
    assert stat.S_IMODE((tmp_path / "g").stat().st_mode) == 0o600


def test_a_mistyped_path_makes_nothing(tmp_path):
    with pytest.raises(EigenfacesError, match="no such gallery"):
        Gallery(tmp_path / "g", create=False)
    with pytest.raises(EigenfacesError, match="cannot be created"):
        Gallery(tmp_path / "nowhere" / "g")
    assert not list(tmp_path.iterdir())


def test_listing_the_gallerys_folder_keeps_a_writers_lock(path):
    rival = f"import sqlite3; sqlite3.connect({str(path)!r}, timeout=0).execute('BEGIN IMMEDIATE')"
    with Gallery(path) as gallery, gallery.writer.change():
        collect(path.parent)
        assert b"locked" in subprocess.run([sys.executable, "-c", rival], capture_output=True).stderr
