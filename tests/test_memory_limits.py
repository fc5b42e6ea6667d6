import subprocess
import sys

import pytest

from eigenfaces import memory_limits
from eigenfaces.errors import LimitError
from eigenfaces.memory_limits import affordable_threads, has_memory_for, limits, require_memory

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces these limits")


def run_limited(option, megabytes, *arguments):
    script = f'ulimit {option} {megabytes * 10**6 // 1024 + 1}; exec "$@"'
    command = ["sh", "-c", script, "sh", sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(("option", "least"), [("-v", 350), ("-d", 250)])
def test_the_command_works_at_its_least_memory_and_refuses_below_it(faces_folder, tmp_path, option, least):
    enroll = ["-m", "eigenfaces", "enroll", tmp_path / "g.gallery", faces_folder, "--crops"]
    refused = run_limited(option, 100, *enroll)
    assert (refused.returncode, refused.stderr.splitlines()) == (
        1,
        [
            f"Error: eigenfaces needs at least {least} MB of memory, "
            f"but this process is held to 100 MB by ulimit {option}; raise that limit"
        ],
    )
    done = run_limited(option, least, *enroll)
    assert done.returncode == 0, done.stderr


def test_a_fit_is_planned_within_what_the_limit_leaves(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    code = (
        "import numpy as np; from eigenfaces import FaceSpace\n"
        "rows = np.random.default_rng(0).integers(0, 256, (4000, 4000), np.uint8)\n"
        "print(FaceSpace.fit(rows[:200], 5).n_components); FaceSpace.fit(rows, 1.0)"
    )
    done = run_limited("-v", 400, "-c", code)
    assert done.stdout == "5\n"
    assert "LimitError: fitting 4,000 images" in done.stderr


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/", {"memory.max": "500000000\n"}, 5e8),
        ("0::/a/b", {"a/b/memory.max": "max\n", "a/memory.max": "600000000\n"}, 6e8),
        ("4:memory:/docker/1\n3:cpu:/\n0::/", {"memory/memory.limit_in_bytes": "400000000\n"}, 4e8),
        ("4:memory:/", {"memory/memory.limit_in_bytes": "9223372036854771712\n"}, float("inf")),
    ],
)
def test_cgroups_of_both_versions_are_read(tmp_path, monkeypatch, groups, files, expected):
    for name, text in ({"../../../proc/self/cgroup": groups} | files).items():
        path = (tmp_path / "sys/fs/cgroup" / name).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    monkeypatch.setattr(memory_limits, "_ROOT", tmp_path)
    monkeypatch.setattr(memory_limits, "_cgroup_limit", memory_limits._cgroup_limit.__wrapped__)
    assert limits().resident == expected


def test_a_small_container_gets_fewer_threads_and_a_smaller_one_no_photos(monkeypatch):
    monkeypatch.setattr(memory_limits, "_cgroup_limit", lambda: 800_000_000)
    assert affordable_threads(8) == 2
    assert has_memory_for("fast")
    monkeypatch.setattr(memory_limits, "_cgroup_limit", lambda: 200_000_000)
    assert affordable_threads(8) == 1
    assert not has_memory_for("fast")
    require_memory("base", "anything")
    with pytest.raises(LimitError, match=r"finding faces needs at least 400 MB.* 200 MB by its container"):
        require_memory("photos", "finding faces")
