"""Galleries stored by each released format must open whole, and answer as they did."""

import json
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pytest

from eigenfaces import EigenfacesError, Gallery
from eigenfaces.exchange.folder_export import write_folder
from eigenfaces.exchange.folder_import import read_folder
from eigenfaces.store import database
from eigenfaces.store.schema import FORMAT_VERSION
from tests.generated import CROP_METHODS, pictures_of

KEPT = ("method", "mode", "size", "people", "images", "learned", "counter_examples", "sightings")

# Opens a gallery, and dies without warning at the nth statement that SQLite runs.
KILLED = """
import itertools, os, sys
from eigenfaces import Gallery
from eigenfaces.store import database

connect, statements = database.connect, itertools.count(1)

def fatal(location):
    connection = connect(location)
    connection.set_trace_callback(lambda sql: next(statements) == int(sys.argv[2]) and os._exit(9))
    return connection

database.connect = fatal
Gallery(sys.argv[1]).close()
print(next(statements))
"""


def sample(folder, version, method):
    """The gallery's path, and what it held and answered when it was stored."""
    with zipfile.ZipFile(Path(__file__).parents[1] / f"samples/galleries-v{version}.zip") as archive:
        archive.extractall(folder)
    return folder / f"{method}.gallery", json.loads((folder / f"{method}.json").read_text())


def format_of(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def assert_whole(gallery, expected):
    summary = gallery.summary()
    assert [summary[key] for key in KEPT] == [expected["summary"][key] for key in KEPT]
    assert gallery.snapshot().settings.false_accept_rate == 0.05
    assert list(map(list, gallery.people())) == expected["people"]
    for name, sums in expected["pixel_sums"].items():
        assert [picture.crop.sum() for picture in gallery.pictures(name)] == sums
    for file, answer in expected["answers"].items():
        (match,) = gallery.identify(gallery.path.parent / file)
        assert match.name == answer["name"]
        # The textbook's distances are fixed for good; other scores may change as thresholds become safer.
        if answer["score"] < -1:
            assert match.nearest == answer["nearest"]
            assert (match.score, match.residual) == pytest.approx((answer["score"], answer["residual"]), 1e-3)


@pytest.mark.parametrize("method", CROP_METHODS)
@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_gallery_opens_whole(tmp_path, version, method):
    path, expected = sample(tmp_path, version, method)
    with Gallery(path, create=False) as gallery:
        assert_whole(gallery, expected)
        gallery.enroll("new", pictures_of(7, 3))
        gallery.forget("Zoë")
        assert gallery.identify(tmp_path / "probe-0.png")[0].nearest == "Ada"
    assert format_of(path) == FORMAT_VERSION


@pytest.mark.parametrize(("method", "given", "kept"), [("local", 0.09, None), ("eigenfaces", -900, -900)])
def test_a_raw_threshold_is_kept_only_where_scores_mean_the_same(tmp_path, method, given, kept):
    path, _ = sample(tmp_path, 1, method)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("REPLACE INTO settings VALUES ('threshold', ?)", (json.dumps(given),))
    with Gallery(path, create=False) as gallery:
        assert gallery.snapshot().settings.threshold == kept
        write_folder(gallery.pack(), tmp_path / "exported")
    manifest = json.loads((tmp_path / "exported/gallery.json").read_text(encoding="utf-8"))
    manifest["settings"]["threshold"] = given
    for version, expected in ((1, kept), (2, given)):
        (tmp_path / "exported/gallery.json").write_text(json.dumps(manifest | {"version": version}))
        assert read_folder(tmp_path / "exported").settings.threshold == expected


def test_a_kill_during_the_migration_loses_nothing(tmp_path):
    original, expected = sample(tmp_path, 1, "eigenfaces")

    def opened(fatal_statement):
        path = Path(shutil.copy(original, tmp_path / f"killed-at-{fatal_statement}"))
        command = [sys.executable, "-c", KILLED, path, str(fatal_statement)]
        return path, subprocess.run(command, capture_output=True)

    statements, formats = int(opened(0)[1].stdout), set()
    for fatal_statement in (statements // 4, statements // 2, 3 * statements // 4, statements - 1):
        path, process = opened(fatal_statement)
        assert process.returncode == 9
        formats.add(format_of(path))
        with Gallery(path, create=False) as gallery:
            assert_whole(gallery, expected)
    assert formats == {1, FORMAT_VERSION}


def test_a_read_only_gallery_of_format_1_is_answered_from(tmp_path, monkeypatch):
    path, expected = sample(tmp_path, 1, "local")
    before, connect = path.read_bytes(), database.connect

    def read_only(location):  # permissions would not bind root
        if location is None:
            return connect(None)
        return sqlite3.connect(f"file:{quote(str(location))}?mode=ro", uri=True, isolation_level=None)

    monkeypatch.setattr(database, "connect", read_only)
    with Gallery(path, create=False) as gallery:
        assert_whole(gallery, expected)
        with pytest.raises(EigenfacesError, match="read-only"):
            gallery.enroll("new", pictures_of(7, 3))
    assert path.read_bytes() == before


def test_a_crop_that_was_damaged_in_format_1_is_named_and_can_be_erased(tmp_path):
    path, expected = sample(tmp_path, 1, "local")
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE crops SET pixels = zeroblob(length(pixels)) WHERE id = 2")
    with Gallery(path, create=False) as gallery:
        with pytest.raises(EigenfacesError, match=r"picture 2 of Ada is damaged.*forget"):
            gallery.refit()
        gallery.forget("Ada", picture=2)
        assert gallery.identify(tmp_path / "probe-0.png")[0].nearest == "Ada"
        assert gallery.summary()["images"] == expected["summary"]["images"] - 1
