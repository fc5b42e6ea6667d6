import os
import signal
import stat
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from eigenfaces.errors import StoreError
from eigenfaces.outputs import FreeNames, write_output, write_private, writing, writing_folder

WRITER = """
import sys
from eigenfaces import outputs, staging
if sys.argv[1] == "no cleaner":
    import contextlib
    staging._removed_on_death = contextlib.nullcontext
with outputs.writing_folder("faces") as folder:
    outputs.write_private(folder / "1.png", b"face")
    print(flush=True)
    input()
"""


def everything():
    return sorted(path.as_posix() for path in Path().rglob("*"))


@contextmanager
def writer(mode):
    command, pipe = [sys.executable, "-c", WRITER, mode], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True) as process:
        process.stdout.readline()
        assert list(Path().rglob("1.png"))
        yield process


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_writer_leaves_nothing(number):
    with writer("cleaner") as process:
        os.killpg(process.pid, number)
        process.wait()
    for _ in range(3000):
        if not any(Path().iterdir()):
            break
        time.sleep(0.01)
    assert everything() == []


def test_the_next_write_clears_a_dead_writers_folder_but_not_a_live_ones():
    with writer("no cleaner") as process:
        with writing("a"):
            pass
        assert list(Path().rglob("1.png"))
        process.kill()
        process.wait()
    with writing("b"):
        pass
    assert everything() == ["a", "b"]


def test_a_folder_appears_whole_or_not_at_all():
    with pytest.raises(KeyboardInterrupt), writing_folder("out") as folder:
        write_private(folder / "Ada" / "1.png", b"face")
        raise KeyboardInterrupt
    assert everything() == []
    Path("out").mkdir()
    with writing_folder("out") as folder:
        write_private(folder / "Ada" / "1.png", b"face")
    modes = {path: stat.S_IMODE(Path(path).stat().st_mode) for path in everything()}
    assert modes == {"out": 0o700, "out/Ada": 0o700, "out/Ada/1.png": 0o600}
    with pytest.raises(StoreError, match="new or empty"), writing_folder("out"):
        pass


@pytest.mark.parametrize("name", ["a.png", "new/a.png"])
def test_a_file_is_private_and_replaces_only_its_own_kind(name):
    path = write_output(name, b"first")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    with pytest.raises(StoreError, match="already exists"):
        write_output(path, b"second", lambda _: False)
    assert path.read_bytes() == b"first"
    assert write_output(path, b"second", lambda _: True).read_bytes() == b"second"
    assert list(path.parent.iterdir()) == [path]


def test_clashing_names_are_numbered():
    names = FreeNames([Path("a-2.jpg")])
    stems = ["a", "A", "a", "a-3", "e\u0301", "é"]
    assert [names.take(Path(), stem, ".jpg").stem for stem in stems] == [
        "a",
        "A-3",
        "a-4",
        "a-3-2",
        "e\u0301",
        "é-2",
    ]
    assert names.take(Path("b"), "a", usable=lambda path: path.name != "a") == Path("b/a-2")
