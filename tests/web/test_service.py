import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing

from benchmarks.service import Done, Job, by_library, by_service, count_wrong, drive
from eigenfaces import Gallery
from eigenfaces.web import Limits
from tests.web.serving import enroll, identify, names, refused, serving


def test_queries_go_on_while_changes_wait_for_another_writer(gallery, cast):
    with serving(gallery, limits=Limits(changes=3)) as client, ThreadPoolExecutor(4) as pool:
        with closing(sqlite3.connect(gallery.path)) as writer:
            writer.execute("BEGIN IMMEDIATE")
            sent = [pool.submit(enroll, client, "Eve", path) for path in cast["stranger"][:4]]
            refused(next(as_completed(sent)).result(), 503, "3 changes are waiting")
            assert identify(client, cast["Cy"][4]).json()[0]["name"] == "Cy"
            assert "Eve" not in names(client)
        assert sorted(reply.result().status_code for reply in sent) == [200, 200, 200, 503]
        assert client.get("/api/people").json()[-1] == {"name": "Eve", "images": 3}


def test_a_refit_from_the_command_line_shows_whole_or_not_at_all(client, gallery, cast):
    def ask():
        return identify(client, cast["Cy"][4], cast["Ada"][4]).json()

    before, health, seen = ask(), client.get("/api/health").json(), []
    assert client.get("/api/health").json() == health
    command = [sys.executable, "-m", "eigenfaces", "refit", gallery.path, "--method", "eigenfaces"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as refit:
        while refit.poll() is None:
            seen.append(ask())
    after, now = ask(), client.get("/api/health").json()
    assert after != before and all(answer in (before, after) for answer in seen)
    assert now["method"] == "eigenfaces" and now["revision"] != health["revision"]


def test_a_small_load_with_enrolments(gallery, original, tmp_path, cast):
    probes = [Job(f"{name}.pgm", paths[5].read_bytes()) for name, paths in cast.items()]
    jobs = []
    for path in cast["stranger"][:3]:
        jobs += [*probes * 8, Job(path.name, path.read_bytes(), "Eve")]
    with by_service(gallery.path) as send:
        results = drive(jobs + probes * 8, send, 16)[0]
    assert all(done.reply for done in results)
    assert gallery.people()[-1][:2] == ("Eve", 3)

    (tmp_path / "replay").write_bytes(original.read_bytes())
    with Gallery(tmp_path / "replay") as replay:
        stale = Done(probes[0], by_library(replay)(probes[0]), least=3, most=3, seconds=0)
        assert count_wrong([*results, stale], replay) == 1
