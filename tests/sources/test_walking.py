import os
from pathlib import Path

import pytest

from eigenfaces.sources.walking import walk
from tests.sources.files import make


def pictures(*exclude):
    return ["/".join(found.parts) for found in walk("f", exclude) if found.kind == "picture"]


def test_sizes_and_times_come_along_and_sidecars_do_not():
    make("f/a/1.png")
    Path("f/a/1.png.xmp").write_text("<x/>")
    os.utime("f/a/1.png", ns=(0, 7 * 10**9))
    (found,) = walk("f")
    assert (found.size, found.mtime_ns) == (len(Path(found.path).read_bytes()), 7 * 10**9)


@pytest.mark.parametrize("pattern", ["old", "OLD/", "a/old", "./a/old", "f/a/old", "*/old/*", "2.*"])
def test_exclusion(pattern):
    make("f/a/old/2.png", "f/a/older/1.png")
    assert pictures(pattern) == ["a/older/1.png"]


def test_links_are_followed_but_not_round_a_loop():
    make("f/a/1.png", "elsewhere/2.png")
    Path("f/a/up").symlink_to("..")
    Path("f/b").symlink_to("../elsewhere")
    Path("f/itself").symlink_to("itself")
    assert pictures() == ["a/1.png", "b/2.png"]


def test_what_cannot_be_read_is_reported(monkeypatch):
    make("f/locked/1.png", "f/open/1.png")
    Path("f/unplugged").symlink_to("../nowhere")
    scandir = os.scandir

    def refusing(path):  # permissions do not stop root
        if path.endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refusing)
        found = [(item.kind, item.parts[0]) for item in walk("f")]
    assert found == [("unreadable", "locked"), ("picture", "open"), ("unreadable", "unplugged")]
    assert [item.kind for item in walk("missing")] == ["unreadable"]
