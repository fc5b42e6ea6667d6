"""Kills, a full disk and rival writers. EIGENFACES_KILLS=200 runs the long version."""

import json
import os
import random
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from eigenfaces import EigenfacesError, Gallery
from eigenfaces.store import database
from tests.generated import crowd, pictures_of


def start_writer(path, number, changes):
    command = [sys.executable, "-m", "tests.gallery.writer", path, str(number), str(changes)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[2])


def outcomes(before, lines):
    """The people after the acknowledged changes, those if the unfinished one landed too, and that change."""
    acknowledged, attempted, unfinished = before, before, None
    for action, name in map(json.loads, lines):
        unfinished = action
        if action == "done":
            acknowledged = attempted
        elif action != "refit":
            attempted = acknowledged ^ {name}
    return acknowledged, attempted, unfinished


def sound_people(path):
    """Who is enrolled, after checking that the file is whole and its model agrees with them."""
    with Gallery(path, create=False) as gallery:
        names = {person.name for person in gallery.people()}
        state = gallery.snapshot()
        assert set(state.names) == names
        for name in names:
            crops = state.album.crops_of(state.index(name))
            assert sorted(map(bytes, crops)) == sorted(map(bytes, pictures_of(int(name[1:]), 3)))
            assert {match.nearest for match in gallery.identify_all(crops)} == {name}
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return names


@pytest.fixture
def path(tmp_path):
    with Gallery(tmp_path / "g.gallery", method="eigenfaces") as gallery:
        gallery.enroll_all(crowd(range(3)))
    return gallery.path


def test_a_kill_leaves_the_old_state_or_the_new(path):
    chance, held, interrupted = random.Random(0), sound_people(path), Counter()
    for number in range(1, int(os.environ.get("EIGENFACES_KILLS", 10)) + 1):
        with start_writer(path, number, 900) as writer:
            lines = [writer.stdout.readline() for _ in range(chance.choice([3, 5, 7]))]
            time.sleep(chance.uniform(0, 0.04))
            writer.kill()
            acknowledged, attempted, unfinished = outcomes(held, lines + writer.stdout.readlines())
        interrupted[unfinished, Path(f"{path}-journal").exists()] += 1
        held = sound_people(path)
        assert held in (acknowledged, attempted)
        with Gallery(path) as gallery:
            while len(held) > 12:
                gallery.forget(held.pop())
    print("kills by (change, left a journal):", dict(interrupted))


def test_four_writers_lose_nothing_while_readers_go_on(path):
    expected, probe, answers = sound_people(path), pictures_of(1, 1, first=9)[0], 0
    writers = [start_writer(path, number, 12) for number in range(1, 5)]
    with Gallery(path) as reader:
        while any(writer.poll() is None for writer in writers):
            assert reader.identify(probe)[0].nearest == "p1"
            assert {person.images for person in reader.people()} == {3}
            answers += 1
            time.sleep(0.005)
    for writer in writers:
        expected = outcomes(expected, writer.communicate()[0].splitlines())[0]
        assert writer.returncode == 0
    assert answers
    assert sound_people(path) == expected


def test_rivals_can_create_one_gallery(tmp_path):
    writers = [start_writer(tmp_path / "g", number, 1) for number in range(1, 5)]
    assert [(writer.communicate(), writer.returncode)[1] for writer in writers] == [0] * 4
    assert sound_people(tmp_path / "g") == {"p1000", "p2000", "p3000", "p4000"}


@pytest.mark.parametrize("room", [0, 5_000, 40_000, 100_000])
def test_a_file_that_cannot_grow_keeps_its_old_state(path, room):
    resource = pytest.importorskip("resource")
    limits, before = resource.getrlimit(resource.RLIMIT_FSIZE), sound_people(path)
    with Gallery(path) as gallery:
        resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + room, limits[1]))
        try:
            with pytest.raises(EigenfacesError, match="disk is full"):
                gallery.enroll_all(crowd(range(10, 110)))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert sound_people(path) == before
        gallery.enroll("p7", pictures_of(7, 3))
    assert sound_people(path) == before | {"p7"}


def test_a_full_disk_keeps_the_old_state(path, monkeypatch):
    connect, before = database.connect, sound_people(path)

    def cramped(location):
        connection = connect(location)
        connection.execute("PRAGMA max_page_count = 1")  # no more than it has
        return connection

    monkeypatch.setattr(database, "connect", cramped)
    with Gallery(path) as gallery, pytest.raises(EigenfacesError, match="disk is full"):
        gallery.enroll_all(crowd(range(10, 40)))
    assert sound_people(path) == before
