import os
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from eigenfaces import Gallery
from eigenfaces.errors import EigenfacesError
from eigenfaces.evaluation import evaluate
from eigenfaces.gallery_locks import GalleryConnection, not_a_gallery
from eigenfaces.opencv import EigenFaceRecognizer
from eigenfaces.outputs import check_output
from eigenfaces.sources.collect import collect
from eigenfaces.sources.pairs import read_pairs
from eigenfaces.store.connection import connect
from tests.generated import crowd

RIVAL = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).execute('BEGIN IMMEDIATE')"


def is_locked(name):
    return b"locked" in subprocess.run([sys.executable, "-c", RIVAL, name], capture_output=True).stderr


@pytest.mark.parametrize("name", ["club.db", "club"])
def test_another_process_stays_locked_out(name):
    with closing(GalleryConnection(name, name, isolation_level=None)) as connection:
        connection.executescript("BEGIN IMMEDIATE; CREATE TABLE people (name)")
        os.link(name, "hard.csv")
        Path("soft").symlink_to(name)
        collect(".")
        collect(f"{name}-journal")
        for alias in (name, "hard.csv", "soft"):
            assert "gallery that is in use" in collect(alias).failures[0][1]
            with pytest.raises(EigenfacesError, match="in use"):
                read_pairs(alias, ".")
            with pytest.raises(EigenfacesError, match="already exists"):
                check_output(alias, lambda path: path.read_bytes() == b"ours")
        assert is_locked(name)
        Path("hard.csv").read_bytes()  # this is what drops the lock
        assert not is_locked(name)
    assert "in use" not in collect(name).failures[0][1]


def test_a_gallery_opens_only_after_an_earlier_reader_is_done():
    Path("club").touch()
    opening = threading.Thread(target=lambda: GalleryConnection("club", "club").close())
    with not_a_gallery("club"):
        opening.start()
        opening.join(0.1)
        assert opening.is_alive()
    opening.join()


def test_a_gallery_that_is_being_changed_keeps_its_lock_when_taken_for_a_picture():
    with Gallery("club.db") as gallery:
        gallery.enroll_all(crowd(range(3)))
        os.link("club.db", "club.jpg")
        with closing(connect(Path("club.db").absolute())) as writer:
            writer.execute("BEGIN IMMEDIATE")
            assert {match.outcome for match in gallery.identify_all([".", "club.db"])} == {"error"}
            assert is_locked("club.db")


def test_is_ours_may_open_the_file_as_a_gallery():
    with Gallery("club.gallery") as gallery:
        gallery.enroll_all(crowd(range(3)))
    counts = []

    def is_ours(path):
        with Gallery(path, create=False) as gallery:
            counts.append(len(gallery.people()))
        return True

    checking = threading.Thread(target=check_output, args=("club.gallery", is_ours), daemon=True)
    checking.start()
    checking.join(30)
    assert counts == [3]


def test_an_open_gallery_is_not_read_as_a_model_or_as_vectors():
    with closing(GalleryConnection("club.npz", "club.npz", isolation_level=None)) as connection:
        connection.executescript("BEGIN IMMEDIATE; CREATE TABLE people (name)")
        for read in (EigenFaceRecognizer().read, evaluate):
            with pytest.raises(EigenfacesError, match=r"^club\.npz: is a gallery that is in use"):
                read("club.npz")
        assert is_locked("club.npz")
