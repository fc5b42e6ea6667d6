import ast
import os
import re
import subprocess
import sys
from pathlib import Path

from PIL import Image

EXAMPLES = Path(__file__).parents[1] / "examples"


def run(name, folder, *arguments):
    command = [sys.executable, EXAMPLES / name, *arguments]
    environment = os.environ | {"MPLBACKEND": "agg", "PYTHONUTF8": "1"}
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    return result.stdout


def percentages(output):
    return list(map(float, re.findall(r"([\d.]+)%", output)))


def test_step_by_step(tmp_path):
    output = run("step_by_step.py", tmp_path, "steps.png")
    right, total = map(int, re.search(r"Right: (\d+) of (\d+)", output).groups())
    upright, upside_down = map(int, output.split("6. ")[-1].replace("\n", ":").split(":")[2::2])
    assert right >= 0.8 * total
    assert upside_down > 1.2 * upright
    assert Image.open(tmp_path / "steps.png").width >= 800


def test_is_this_a_two(tmp_path):
    twos, others = percentages(run("is_this_a_two.py", tmp_path, "twos.png"))
    assert twos >= 70
    assert others <= 2
    assert Image.open(tmp_path / "twos.png").width >= 800


def test_learning_loop(tmp_path):
    output = run("learning_loop.py", tmp_path, "loop.png")
    twos, *strangers = map(ast.literal_eval, re.findall(r"\{.*\}", output))
    error_before, error_after = percentages(output)
    assert twos[2] >= max(50, 0.95 * sum(twos.values()))
    assert strangers[0][0] >= 0.8 * sum(strangers[0].values())
    assert error_after < error_before
    assert Image.open(tmp_path / "loop.png").width >= 800


def test_sklearn_pipeline(tmp_path):
    scores = percentages(run("sklearn_pipeline.py", tmp_path))
    assert len(scores) == 6
    assert scores[0] == scores[1]
    assert min(scores) >= 80


def test_from_opencv(tmp_path):
    output = run("from_opencv.py", tmp_path)
    theirs, ours = re.findall(r"label \d+, distance [\d.]+", output)
    assert ours == theirs
    assert output.count("label 99") == 2
    assert re.search(r"member.png .* known", output)
    assert re.search(r"stranger.png .* unknown", output)
