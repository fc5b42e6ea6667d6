import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from eigenfaces.cli import COMMANDS
from eigenfaces.cli.output import printable


@pytest.fixture
def member(run, faces_folder, people):
    """Enrols six people in `g`, and gives one's name and an unseen picture."""
    result = run("enroll", "g", faces_folder)
    assert result.stdout == "Enrolled 24 pictures of 6 people.\n"
    assert "crops" in result.stderr
    name = list(people)[1]
    return name, Path(shutil.copy(people[name][4], "probe.pgm"))


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_an_example_and_is_documented(run, command):
    assert f"eigenfaces {command}" in run(command, "--help").stdout.partition("Example")[2]
    assert f"| `{command}" in (Path(__file__).parents[2] / "docs/commands.md").read_text(encoding="utf-8")


def test_identify_prints_a_line_for_each_input_in_order(run, member):
    name, probe = member
    Path("empty.jpg").touch()
    Path("list.csv").write_text("probe.pgm;x\ngone.pgm;x\nprobe.pgm;x\n")
    result = run("identify", "g", "empty.jpg", "list.csv", "--json", status=1)
    assert [(line["file"], line["outcome"]) for line in result.lines] == [
        ("empty.jpg", "error"),
        ("probe.pgm", "known"),
        ("gone.pgm", "error"),
        ("probe.pgm", "known"),
    ]
    assert "empty.jpg" in result.lines[0]["message"]
    assert list(result.lines[1]) == [
        "file",
        "box",
        "outcome",
        "name",
        "nearest",
        "score",
        "threshold",
        "residual",
    ]
    assert (result.lines[1]["box"], result.lines[1]["name"]) == ([0, 0, 92, 112], name)
    assert run("identify", "g", probe, "--top", 2).stdout.splitlines()[1].split()[3:5] == ["known", name]


def test_verify_exits_with_zero_only_for_a_match(run, member, people):
    name, probe = member
    assert run("verify", "g", name, probe).stdout.startswith("Match")
    assert f"more like {name}" in run("verify", "g", next(iter(people)), probe, status=1).stdout
    assert "nobody named" in run("verify", "g", "nobody", probe, status=1).stderr


def test_people_can_be_added_renamed_and_forgotten(run, member):
    name, probe = member
    run("enroll", "g", probe, "--name", name)
    run("rename", "g", name, "Zoë")
    assert {"name": "Zoë", "images": 5} in run("people", "g", "--json").lines
    run(
        "forget",
        "g",
        "Zoë",
        "--picture",
        run("people", "g", "--name", "Zoë", "--json").lines[-1]["id"],
        "--yes",
    )
    run("forget", "g", "Zoë", input="n\n", status=1)
    assert {"name": "Zoë", "images": 4} in run("people", "g", "--json").lines
    run("forget", "g", "Zoë", input="y\n")
    assert len(run("people", "g", "--json").lines) == 5


def test_refit_changes_the_settings_that_info_shows(run, member):
    run("enroll", "g", member[1], "--name", "x", "--method", "eigenfaces", status=1)
    run("refit", "g", "--method", "eigenfaces", "--components", 7, "--false-accept-rate", "5%")
    info = run("info", "g", "--json").lines[0]
    assert (info["method"], info["components"], info["false_accept_rate"]) == ("eigenfaces", 7, 0.05)
    assert info["threshold"] == pytest.approx(run("identify", "g", member[1], "--json").lines[0]["threshold"])


def test_info_names_thin_and_mislabelled_people(run, member, people):
    name, probe = member
    other = list(people)[2]
    run("enroll", "g", probe, "--name", other)
    run("enroll", "g", list(people.values())[-1][0], "--name", "Lone")
    info = run("info", "g", "--json").lines[0]
    assert info["few_pictures"] == ["Lone"]
    assert [(doubt["name"], doubt["source"], doubt["looks_like"]) for doubt in info["doubts"]] == [
        (other, "probe.pgm", name)
    ]
    assert "probe.pgm" in run("info", "g").stdout


def test_an_unlabelled_picture_asks_for_a_name(run, member):
    shutil.copy(member[1], "IMG_0001.pgm")
    assert "--name" in run("enroll", "g", "IMG_0001.pgm", status=1).stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "identify typo x.jpg",
        "verify typo Ada x.jpg",
        "people typo",
        "info typo",
        "refit typo",
        "rename typo a b",
        "forget typo a --yes",
        "explain typo x.jpg",
        "report typo",
        "locate typo x.jpg",
        "watch typo x.mp4",
        "export typo out",
        "enroll g typo",
    ],
)
def test_a_mistyped_path_is_one_line_and_makes_nothing(run, arguments):
    result = run(*arguments.split(), status=1)
    assert result.stderr.startswith("Error: typo:")
    assert result.stderr.count("\n") == 1
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    "options", ["--crops --photos", "--size 92", "--components 1.5", "--false-accept-rate 5", "--memory lots"]
)
def test_bad_usage_exits_with_two(run, options):
    run("enroll", "g", ".", *options.split(), status=2)
    assert not list(Path().iterdir())


def test_annotating_never_replaces_an_input_or_anothers_file(run, member):
    Path("other").mkdir()
    for path in ("probe.png", "other/probe.png"):
        Image.open(member[1]).save(path)
    before = Path("probe.png").read_bytes()
    for _ in range(2):
        run("identify", "g", "probe.png", "other/probe.png", "--annotate", ".")
    assert Path("probe.png").read_bytes() == before
    assert sorted(map(str, Path().glob("*.png"))) == ["probe-2.png", "probe-3.png", "probe.png"]
    annotated = Path("probe-2.png").read_bytes()
    run("identify", "g", "other/probe.png", "probe.png", "probe-2.png", "--annotate", ".")
    assert Path("probe-2.png").read_bytes() == annotated


def test_a_files_name_cannot_drive_the_terminal(run, member):
    shutil.copy(member[1], "a\x1b[2Jb.pgm")
    result = run("identify", "g", "a\x1b[2Jb.pgm", "gone\x1b]0;x\x07.jpg", status=1)
    assert r"a\x1b[2Jb.pgm" in result.stdout
    assert "\x1b" not in result.output
    assert printable("Zoë 李\u202e\udcff") == r"Zoë 李\u202e\udcff"


def test_identify_loads_no_slow_library(member):
    script = (
        "import sys; from eigenfaces.cli import main;"
        "main(['identify', 'g', 'probe.pgm'], standalone_mode=False);"
        "print({'scipy', 'sklearn', 'cv2', 'matplotlib', 'rich', 'dask'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("set()\n")


def test_a_name_outside_the_outputs_encoding_is_escaped(run, member):
    run("rename", "g", member[0], "李")
    command = [sys.executable, "-m", "eigenfaces", "people", "g"]
    assert rb"\u674e" in subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})


def test_a_mistyped_command_is_suggested(run):
    assert "Did you mean 'enroll'?" in run("enrol", "g", "photos", status=2).stderr


def test_forget_erases_every_picture_that_is_named(run, member):
    assert run("forget", "g", "--picture", 1, "--picture", 2, "--yes").stdout == "Erased 2 pictures.\n"
