"""A load test of `eigenfaces serve` on loopback, beside the library doing the same work.

Clients identify the lfw-158 probes, and every 200th request enrols a newcomer. Afterwards the library replays
the enrolments: each reply must equal its answer in a state that the gallery had while the request was open.
Then the requests of the Photos view are timed on a generated collection.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

import httpx
import numpy as np

from benchmarks import measure
from benchmarks.library import generated_collection
from eigenfaces import Gallery, Library
from eigenfaces.imaging.decode import load_picture
from eigenfaces.runtime.blas import serial_blas
from eigenfaces.runtime.parallel import usable_cores
from eigenfaces.sources.collect import collect

ENROL_EVERY = 200
_BOUNDARY = "eigenfaces-load-test-5f0c1b7e9a"
_TRIAL_REQUESTS = 150


@dataclass(frozen=True)
class Job:
    """A photo to identify or, with a name, to enrol."""

    file: str
    content: bytes
    name: str | None = None


@dataclass(frozen=True)
class Done:
    """`reply` is None after a failure. The gallery had taken from `least` to `most` of the enrolments."""

    job: Job
    reply: Any
    least: int
    most: int
    seconds: float


def plan(probes: Sequence[Path], newcomers: Iterable[Path], count: int) -> list[Job]:
    photos = [Job(path.name, path.read_bytes()) for path in probes]
    jobs = [photos[at] for at in np.random.default_rng(0).integers(len(photos), size=count)]
    for at, path in zip(range(ENROL_EVERY // 2, count, ENROL_EVERY), newcomers, strict=False):
        jobs[at] = Job(path.name, path.read_bytes(), f"newcomer {at}")
    return jobs


def drive(jobs: Sequence[Job], send: Callable[[Job], Any], clients: int) -> tuple[list[Done], float]:
    """The results and the jobs a second. Enrolments take turns, so that their order is known."""
    turn = threading.Lock()
    begun = acknowledged = 0

    def run(job: Job) -> Done:
        nonlocal begun, acknowledged
        if job.name is None:
            least, start = acknowledged, time.perf_counter()
            return Done(job, send(job), least, begun, time.perf_counter() - start)
        with turn:
            begun, start = begun + 1, time.perf_counter()
            reply = send(job)
            acknowledged += 1
            return Done(job, reply, begun - 1, begun, time.perf_counter() - start)

    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        return list(pool.map(run, jobs)), len(jobs) / (time.perf_counter() - start)


def by_library(gallery: Gallery) -> Callable[[Job], Any]:
    def send(job: Job) -> Any:
        picture = load_picture(job.content, job.file)
        if job.name:
            return gallery.enroll(job.name, picture).to_json()
        return [match.to_json() for match in gallery.identify(picture)]

    return send


@contextmanager
def serve(gallery: Path) -> Iterator[int]:
    """Run the command on a free port, and give the port."""
    command = [sys.executable, "-m", "eigenfaces", "serve", str(gallery), "--port", "0"]
    environment = {key: value for key, value in os.environ.items() if key != "EIGENFACES_TOKEN"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            greeting = server.stderr.readline()
            if not (found := re.search(r"127\.0\.0\.1:(\d+)", greeting)):
                sys.exit(greeting + server.stderr.read())
            threading.Thread(target=sys.stderr.writelines, args=(server.stderr,), daemon=True).start()
            yield int(found[1])
        finally:
            server.terminate()
            server.wait()


@contextmanager
def by_service(gallery: Path) -> Iterator[Callable[[Job], Any]]:
    """Each client's thread keeps one connection."""
    connections: dict[int, HTTPConnection] = {}

    def send(job: Job) -> Any:
        if threading.get_ident() not in connections:
            connections[threading.get_ident()] = HTTPConnection("127.0.0.1", port, timeout=300)
        connection = connections[threading.get_ident()]
        headers = {"Content-Type": f"multipart/form-data; boundary={_BOUNDARY}"}
        try:
            connection.request("POST", "/api/people" if job.name else "/api/identify", _form(job), headers)
            response = connection.getresponse()
            reply = json.load(response)
        except (OSError, HTTPException, ValueError):
            connection.close()
            return None
        return reply if response.status == 200 else None

    with serve(gallery) as port:
        try:
            yield send
        finally:
            for connection in connections.values():
                connection.close()


def _form(job: Job) -> bytes:
    part = f"--{_BOUNDARY}\r\nContent-Disposition: form-data; name="
    name = f'{part}"name"\r\n\r\n{job.name}\r\n' if job.name else ""
    head = f'{name}{part}"image"; filename="{job.file}"\r\n\r\n'
    return head.encode() + job.content + f"\r\n--{_BOUNDARY}--\r\n".encode()


def count_wrong(results: Sequence[Done], gallery: Gallery) -> int:
    """Replay the enrolments in `gallery`, and count the replies that it never gives in their time."""
    ask = by_library(gallery)
    enrolments = sorted((done for done in results if done.job.name), key=lambda done: done.least)
    unmatched = [done for done in results if not done.job.name and done.reply is not None]
    wrong = 0
    for state in range(len(enrolments) + 1):
        due = list({done.job for done in unmatched if done.least <= state <= done.most})
        answers = {done.job: done.reply for done in drive(due, ask, usable_cores())[0]}
        unmatched = [
            done
            for done in unmatched
            if not (done.least <= state <= done.most and _agree(done.reply, answers[done.job]))
        ]
        for done in enrolments[state : state + 1]:
            wrong += done.reply not in (ask(done.job), None)
    return wrong + len(unmatched)


def _agree(reply: list[dict], expected: list[dict]) -> bool:
    # A sum's last digits depend on how many threads BLAS had free.
    return len(reply) == len(expected) and all(
        np.isclose(ours[key], value, rtol=1e-3, atol=1e-5) if isinstance(value, float) else ours[key] == value
        for ours, theirs in zip(reply, expected, strict=True)
        for key, value in theirs.items()
    )


def rows(gallery: Path, jobs: Sequence[Job], clients: int) -> Iterator[measure.Row]:
    """Run the jobs on copies of the gallery: through the library, through the service, and to check."""
    copies = [shutil.copy(gallery, gallery.with_suffix(f".{use}")) for use in ("library", "service", "check")]
    queries = [job for job in jobs if not job.name]
    trial = queries[:_TRIAL_REQUESTS]
    # The library gets the same help as the service: BLAS threads that do not compete with its own.
    with Gallery(copies[0]) as library, serial_blas():
        ask = by_library(library)
        drive(trial, ask, 1)
        threads = max({1, usable_cores(), clients}, key=lambda count: drive(trial, ask, count)[1])
        batch = [job.content for job in queries[:1000]]
        batch_rate = len(batch) / measure.median_time(
            lambda: list(library.identify_all(batch)), 1, warm_up=False
        )
        library_rate = drive(jobs, ask, threads)[1]
    with by_service(copies[1]) as send:
        warm_up = drive(trial, send, clients)[0]
        results, rate = drive(jobs, send, clients)
    with Gallery(copies[2]) as check, serial_blas():
        wrong = count_wrong(results, check)
    waits = np.quantile([done.seconds for done in results if not done.job.name], [0.5, 0.99, 1])

    work = f"{len(jobs):,} requests from {clients} clients, {len(jobs) - len(queries)} of them enrolments"
    yield measure.Row(work, f"{rate:.0f} a second")
    yield measure.at_most("Failed", sum(done.reply is None for done in warm_up + results), 0)
    yield measure.at_most("Wrong answers", wrong, 0)
    peer = f"{library_rate:.0f} a second on {threads} threads, its best"
    yield measure.at_least(
        "Share of the library's rate on the same jobs", 100 * rate / library_rate, 70, "%", peer
    )
    yield measure.Row(
        "Share of `identify_all` in one batch, with no enrolments",
        f"{100 * rate / batch_rate:.4g}%",
        f"{batch_rate:.0f} a second",
    )
    yield measure.Row("Wait to identify: median, 99%, longest", ", ".join(map(measure.duration, waits)))


def browsing(path: Path, photo: Path, faces: int) -> Iterator[measure.Row]:
    """The waits of somebody who opens the Photos view, and then its largest group."""
    with Gallery(path, photos=True) as gallery:
        gallery.enroll("Ada", photo)
        generated_collection(gallery, "Ada", faces)
        Library(gallery).overview()  # as the end of a scan does
    with (
        serve(path) as port,
        httpx.Client(base_url=f"http://127.0.0.1:{port}/api", trust_env=False, timeout=300) as client,
    ):

        def get(route: str = "", **query: Any) -> Any:
            return client.get(f"collection{route}", params=query).raise_for_status().json()

        def overview() -> None:
            get("/thumbnails", face=[group["cover"] for group in get()["groups"][:28]])

        def album() -> None:
            page = get("/faces", group=largest["id"], limit=120, offset=largest["faces"] // 2)
            get("/thumbnails", face=[face["id"] for face in page])

        largest = get()["groups"][0]
        yield measure.Row(
            f"Photos view of {faces:,} faces: people and groups",
            measure.duration(measure.median_time(overview)),
        )
        yield measure.Row(
            f"120 faces of a group of {largest['faces']:,}", measure.duration(measure.median_time(album))
        )


def main() -> None:
    parser = measure.parser(__doc__)
    parser.add_argument("--requests", type=int, default=3000)
    parser.add_argument("--method", help="By default, that of a new gallery.")
    parser.add_argument("--faces", type=int, default=50_000, help="In the collection; 0 leaves it out.")
    parser.add_argument("--clients", type=int, default=16)
    options = parser.parse_args()
    lists = options.data / "protocols" / "lfw-158"
    probes, strangers = (
        [entry.path for entry in collect([lists / name]).entries] for name in ("probe.csv", "strangers.csv")
    )
    with tempfile.TemporaryDirectory() as folder:
        with Gallery(Path(folder, "people.gallery"), method=options.method) as gallery:
            gallery.enroll_all(lists / "enroll.csv")
            # A photo without one clear subject would rightly be refused.
            newcomers = (
                path for path in strangers if [m.outcome for m in gallery.identify(path)] == ["unknown"]
            )
            jobs = plan(probes, newcomers, options.requests)
        measure.report(rows(gallery.path, jobs, options.clients))
        if options.faces:
            measure.report(browsing(Path(folder, "photos.gallery"), probes[0], options.faces))


if __name__ == "__main__":
    main()
