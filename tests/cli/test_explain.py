import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from skimage import data

from eigenfaces import Gallery


@pytest.fixture
def probe(run, faces_folder):
    run("enroll", "g.gallery", faces_folder, "--method", "eigenfaces", "--crops")
    return faces_folder / "s5" / "1.pgm"


def test_it_says_and_draws_why(run, probe):
    assert run("explain", "g.gallery", probe).stdout.startswith("Known: s5. s5 is nearest")
    known = Path("1-explained.png").read_bytes()
    assert run("explain", "g.gallery", probe, "--name", "s1").stdout.startswith("Not s1. s1 scores")
    assert Path("1-explained.png").read_bytes() != known


def test_json_holds_the_weights_and_the_residual_and_draws_nothing(run, probe, people):
    line = json.loads(run("explain", "g.gallery", people["s5"][5], "--json").stdout)
    with Gallery("g.gallery") as gallery:
        space = gallery.face_space()
    np.testing.assert_allclose(line["weights"], space.project(people["s5"][5]), rtol=1e-3, atol=0.05)
    assert line["residual"] == pytest.approx(space.residual(people["s5"][5]), rel=1e-3)
    assert "minus the distance" in line["score_meaning"]
    assert not list(Path().glob("*.png"))


def test_it_overwrites_neither_an_input_nor_an_unrelated_file(run, probe):
    Image.open(probe).save("mine.png")
    run("explain", "g.gallery", probe, "-o", "why.png")
    for image, output in ((probe, "mine.png"), ("why.png", "why.png")):
        before = Path(output).read_bytes()
        assert "already exists" in run("explain", "g.gallery", image, "-o", output, status=1).stderr
        assert Path(output).read_bytes() == before
    assert ".png" in run("explain", "g.gallery", probe, "-o", "why.pdf", status=2).stderr


def test_a_crowd_is_listed_whole_and_drawn_in_part(run):
    portrait = data.astronaut()[:256, 100:356]
    Image.fromarray(portrait).save("one.png")
    Image.fromarray(np.tile(portrait[::2, ::2], (2, 4, 1))).save("crowd.png")
    Image.new("L", (300, 200)).save("nobody.png")
    run("enroll", "g.gallery", "one.png", "--name", "Eileen", "--photos")
    output = run("explain", "g.gallery", "crowd.png").stdout
    assert "Face 8. " in output
    assert "with 6 of the 8 faces" in output
    height = Image.open("crowd-explained.png").height
    assert run("explain", "g.gallery", "crowd.png", "--face", 8).stdout.startswith("Face 8. ")
    assert Image.open("crowd-explained.png").height == pytest.approx(height / 6, abs=1)
    assert "has 8 faces" in run("explain", "g.gallery", "crowd.png", "--face", 9, status=1).stderr
    assert run("explain", "g.gallery", "nobody.png").stdout.startswith("No face found.")
