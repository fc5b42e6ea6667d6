"""Each feature on a few real photos and on many: as a process, inside Python, and over HTTP."""

import contextlib
import io
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import httpx

from benchmarks import measure
from benchmarks.process import EIGENFACES
from benchmarks.service import serve
from eigenfaces.cli import main

# People and photos of each.
SIZES = ((5, 4), (50, 12))
ONE = "photos/p001/01.jpg"
COMMANDS = {
    "enroll all": "enroll out/g photos",
    "enroll one more": "enroll out/g more.jpg --name p001",
    "identify all": "identify out/g photos --json",
    "identify one": f"identify out/g {ONE}",
    "verify": f"verify out/g p001 {ONE}",
    "people": "people out/g",
    "info": "info out/g",
    "rename": "rename out/g p002 renamed",
    "explain": f"explain out/g {ONE} -o out/why.png",
    "report": "report out/g -o out/report.html",
    "locate": f"locate out/g {ONE}",
    "export": "export out/g out/folder",
    "import": "import out/copy out/folder",
    "refit": "refit out/g",
    "forget": "forget out/g p003 --yes",
    "attendance": "attendance out/g photos",
    "evaluate": "evaluate photos --first 2",
    "group": "group photos",
    "scan": "scan out/roll photos",
    "unnamed": "unnamed out/roll",
    "name": "name out/roll 1 Ada",
    "find": "find out/roll Ada",
    "tag": "tag out/roll",
}


def timed(work: Callable[..., object], *arguments: object) -> str:
    start = time.perf_counter()
    work(*arguments)
    return measure.duration(time.perf_counter() - start)


def as_process(arguments: list[str]) -> None:
    # Status 1 says that some photo was left out, as a few of the set's are.
    process = subprocess.run([EIGENFACES, *arguments], capture_output=True, text=True)
    assert process.returncode <= 1 and "Error" not in process.stderr, process.stderr


def in_python(arguments: list[str]) -> None:
    quiet = io.StringIO()
    with (
        contextlib.redirect_stdout(quiet),
        contextlib.redirect_stderr(quiet),
        contextlib.suppress(SystemExit),
    ):
        main(arguments, standalone_mode=False)


def commands(run: Callable[[list[str]], None]) -> dict[str, str]:
    return {title: timed(run, command.split()) for title, command in COMMANDS.items()}


def requests() -> dict[str, str]:
    """The service, started on a gallery that the command enrolled, and warmed by one request."""
    as_process(COMMANDS["enroll all"].split())
    with (
        serve(Path("out/g")) as port,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=600) as client,
    ):

        def call(verb: str, path: str, *photos: Path | str, **more: object) -> None:
            files = [("image", (Path(photo).name, Path(photo).read_bytes())) for photo in photos]
            client.request(verb, f"/api/{path}", files=files or None, **more).raise_for_status()

        everybody = sorted(Path("photos").glob("*/*.jpg"))
        steps = {
            "enroll one more": lambda: call("POST", "people", "more.jpg", data={"name": "p001"}),
            "identify all": lambda: [
                call("POST", "identify", *everybody[start : start + 50])
                for start in range(0, len(everybody), 50)
            ],
            "identify one": lambda: call("POST", "identify", ONE),
            "verify": lambda: call("POST", "verify", ONE, data={"name": "p001"}),
            "people": lambda: call("GET", "people"),
            "rename": lambda: call("PATCH", "people", params={"name": "p002"}, json={"new_name": "renamed"}),
            "explain": lambda: call("POST", "explain", ONE),
            "refit": lambda: call("POST", "refit"),
            "forget": lambda: call("DELETE", "people", params={"name": "p003"}),
        }
        call("POST", "identify", *everybody[:8])
        return {title: timed(step) for title, step in steps.items()}


def column(data: Path, size: tuple[int, int], interface: Callable[[], dict[str, str]]) -> list[str]:
    people, each = size
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for person in sorted((data / "web").glob("p*"))[:people]:
            (own := Path("photos", person.name)).mkdir(parents=True)
            for photo in sorted(person.iterdir())[:each]:
                shutil.copyfile(photo, own / photo.name)
        shutil.copyfile(data / "web/p001/20.jpg", "more.jpg")
        Path("out").mkdir()
        times = interface()
    return [times.get(title, "") for title in COMMANDS]


if __name__ == "__main__":
    data = measure.parser(__doc__).parse_args().data.resolve()
    interfaces = {
        "Process": lambda: commands(as_process),
        "Python": lambda: commands(in_python),
        "HTTP": requests,
    }
    column(data, SIZES[0], interfaces["Python"])  # pays for the imports
    header = [f"{how}, {people * each}" for how in interfaces for people, each in SIZES]
    columns = [column(data, size, interface) for interface in interfaces.values() for size in SIZES]
    measure.print_table(["Photos", *header], zip(COMMANDS, *columns, strict=True))
