"""Each command on generated faces, at a usual size and ten times that, as a process and inside Python."""

import contextlib
import io
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks import measure
from benchmarks.crowds import write_crowd
from benchmarks.process import EIGENFACES
from eigenfaces.cli import main

SIZES = (40, 400)
COMMANDS = (
    "enroll out/g crowd",
    "identify out/g crowd --json",
    "identify out/g crowd/p0/0.pgm",
    "verify out/g p0 crowd/p0/0.pgm",
    "people out/g",
    "info out/g",
    "rename out/g p1 renamed",
    "explain out/g crowd/p0/0.pgm -o out/why.png",
    "report out/g -o out/report.html",
    "locate out/g crowd/p0/0.pgm",
    "export out/g out/folder",
    "import out/copy out/folder",
    "refit out/g",
    "forget out/g p2 --yes",
    "evaluate crowd --first 3",
    "group crowd",
)


def as_process(arguments: list[str]) -> None:
    subprocess.run([EIGENFACES, *arguments], check=True, capture_output=True)


def in_python(arguments: list[str]) -> None:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        main(arguments, standalone_mode=False)


def times(run, people: int) -> list[str]:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_crowd(Path("crowd"), people)
        Path("out").mkdir()
        seconds = []
        for command in COMMANDS:
            start = time.perf_counter()
            run(command.split())
            seconds.append(measure.duration(time.perf_counter() - start))
    return seconds


if __name__ == "__main__":
    measure.parser(__doc__, needs_data=False).parse_args()
    times(in_python, 5)  # pays for the imports
    columns = [times(run, people) for run in (as_process, in_python) for people in SIZES]
    header = [f"{how}, {people} people" for how in ("Process", "Python") for people in SIZES]
    measure.print_table(["Command", *header], zip(COMMANDS, *columns, strict=True))
