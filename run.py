"""Set up `.venv` beside this file, then run the demo or the tests."""

import argparse
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
# Each task is named after the extra that it needs.
TASKS = {"demo": ["eigenfaces", "demo"], "test": ["pytest", "-q"]}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("task", choices=TASKS)
parser.add_argument("options", nargs=argparse.REMAINDER, help="passed on to the demo or to pytest")
arguments = parser.parse_args()

python = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
if not python.exists():
    venv.create(ROOT / ".venv", with_pip=True, symlinks=os.name != "nt")
print(f"Installing eigenfaces[{arguments.task}] into .venv", file=sys.stderr)
sys.exit(
    subprocess.call([python, "-m", "pip", "install", "-q", "-e", f".[{arguments.task}]"], cwd=ROOT)
    or subprocess.call([python, "-m", *TASKS[arguments.task], *arguments.options], cwd=ROOT)
)
