import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image


def test_it_needs_no_opencv_and_its_tallies_are_those_of_identify(run, att):
    code = "import sys; sys.modules['cv2'] = None; from eigenfaces.cli import main; main()"
    output = subprocess.run(
        [sys.executable, "-c", code, "demo"], capture_output=True, text=True, check=True
    ).stdout
    assert "AT&T Laboratories Cambridge" in output
    assert Image.open("eigenfaces-demo/demo.png").width > 800

    def answers(kind):
        return run("identify", "eigenfaces-demo/demo.gallery", f"eigenfaces-demo/{kind}", "--json").lines

    unseen, strangers, things = map(answers, ("unseen", "strangers", "not-faces"))
    right = sum(line["name"] == Path(line["file"]).parent.name for line in unseen)
    refused = sum(line["name"] is None for line in strangers)
    assert f"{right} of {len(unseen)} named rightly" in output
    assert f"{refused} of {len(strangers)} refused" in output
    assert right >= 0.8 * len(unseen)
    assert refused >= 0.95 * len(strangers)
    assert [line["name"] for line in things] == [None, None]
    assert things[1]["outcome"] == "not_a_face"
    enrolled = run("people", "eigenfaces-demo/demo.gallery", "--json").lines
    assert sum(line["images"] for line in enrolled) + len(unseen) + len(strangers) == sum(
        map(len, att.values())
    )


def test_its_suggestions_run_and_a_second_run_keeps_what_the_user_added(run):
    first = run("demo", "--output", "try out").stdout
    suggestions = re.findall("^  (.+)$", first.split("Try next:")[1], re.MULTILINE)
    assert len(suggestions) == 3
    for line in suggestions:
        run(*shlex.split(line)[1:])
    assert run("demo", "--output", "try out").stdout == first

    run("enroll", "try out/demo.gallery", "try out/strangers/s2", "--name", "mine")
    before = Path("try out/demo.gallery").read_bytes()
    assert "demo.gallery: already exists" in run("demo", "--output", "try out", status=1).stderr
    assert Path("try out/demo.gallery").read_bytes() == before


@pytest.mark.parametrize("name", ["demo.png", "demo.gallery", "not-faces/wall.png"])
def test_an_unrelated_file_stops_it_before_anything_is_written(run, name):
    path = Path("eigenfaces-demo", name)
    path.parent.mkdir(parents=True)
    path.write_text("mine")
    assert "already exists" in run("demo", status=1).stderr
    assert [file.read_text() for file in Path().rglob("*") if file.is_file()] == ["mine"]
