"""Faults that users of other tools report, through the commands and the service.

tests/web/test_uploads.py sends the other rows over HTTP, and tests/gallery/test_crashes.py kills writers.
"""

import os
import re
import shutil
import sqlite3
import subprocess
import sys
import unicodedata
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from eigenfaces import EigenfacesError, Gallery, extras
from eigenfaces.recognition.snapshot import Snapshot
from tests.cli.running import invoke as run
from tests.generated import CROP_METHODS
from tests.web.serving import enroll, identify, photo_of, refused, saved, serving
from tests.web.test_uploads import WAYS, turned


@pytest.fixture(scope="module")
def cast(people):
    return dict(zip(("Ada", "Ben", "Cy", "Dee", "Eve"), people.values(), strict=False))


@pytest.fixture(scope="module")
def original(cast, tmp_path_factory):
    with Gallery(tmp_path_factory.mktemp("faults") / "g") as gallery:
        gallery.enroll_all({name: paths[:4] for name, paths in cast.items() if name != "Eve"})
    return gallery.path


@pytest.fixture(autouse=True)
def folder(original, tmp_path, monkeypatch):
    """The working folder. Its gallery `g` holds four pictures each of everybody but Eve."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(original, "g")


def put(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.read_bytes() if isinstance(content, Path) else content)
    return name


def counts(gallery):
    return {line["name"]: line["images"] for line in run("people", gallery, "--json").lines}


def test_every_way_of_saving_gives_the_same_answer(cast):
    picture = cast["Cy"][4]
    for name, way in WAYS.items():
        put(f"ways/{name}", way(Image.open(picture)))
    reference, *lines = run("identify", "g", picture, "ways", "--json").lines
    assert {Path(line["file"]).name: line["name"] for line in lines} == dict.fromkeys(WAYS, "Cy")
    assert [line["score"] for line in lines] == pytest.approx([reference["score"]] * len(WAYS), rel=0.1)


def test_a_portrait_phone_photo_is_upright(cast):
    photo = photo_of(cast["Cy"][0]).crop((140, 0, 500, 480)).resize((3000, 4000))
    (line,) = run("identify", "g", put("phone.jpg", turned(photo)), "--json", "--annotate", "named").lines
    x, y, width, height = line["box"]
    assert line["nearest"] == "Cy"
    assert x < 1500 < x + width and y < 2000 < y + height
    assert Image.open("named/phone.jpg").size == (3000, 4000)


def test_heic_without_its_extra_gives_the_install_command(cast, monkeypatch):
    put("a.heic", WAYS["phone.heic"](Image.open(cast["Cy"][4])))
    monkeypatch.setattr(extras, "installed", lambda extra: extra != "heif")
    assert re.match(r"a\.heic: .*pip install .*\[heif\]", run("identify", "g", "a.heic", status=1).stderr)


def test_transparent_pixels_lie_on_white(cast):
    pixels = np.array(Image.open(cast["Cy"][4]).convert("LA"))
    pixels[:30, :, 1] = 0
    put("clear.png", saved(pixels))
    put("white.png", saved(np.where(pixels[..., 1], pixels[..., 0], np.uint8(255))))
    clear, white = run("identify", "g", "clear.png", "white.png", "--json").lines
    assert clear["score"] == pytest.approx(white["score"], abs=1e-5)


def test_an_untidy_folder_enrols_all_that_it_can(cast):
    first, second = cast["Eve"][:2]
    clutter = [
        put(f"f/Eve/{name}", b"\0\5\x16\7") for name in (".DS_Store", "._1.jpg", "README", "Thumbs.db")
    ]
    put("f/Eve/1.pgm", first)
    put("f/Eve/2 smaller.png", saved(Image.open(second).convert("RGB").resize((69, 84))))
    again = put("f/Eve/3 again.png", saved(Image.open(first)))
    assert "skipped 4 files" in run("enroll", "g", "f").stdout

    damaged = [put("f/Eve/cut.png", saved(Image.open(second))[:900]), put("f/Eve/empty.jpg", b"")]
    taken = put("f/Eve/really Ada.pgm", cast["Ada"][0])
    put("f/Eve/new.pgm", cast["Eve"][2])
    result = run("enroll", "g", "f", "--json", status=1)
    (report,) = result.lines
    assert [Path(line.partition(":")[0]) for line in result.stderr.splitlines()] == [
        *map(Path, [*damaged, taken])
    ]
    assert "already enrolled as Ada" in report["conflicts"][0]["message"]
    assert Path(again) in map(Path, report["duplicates"])
    assert set(map(Path, report["skipped"])) == set(map(Path, clutter))
    assert counts("g") == {"Ada": 4, "Ben": 4, "Cy": 4, "Dee": 4, "Eve": 3}


def test_several_faces_enrol_only_a_clear_subject(cast):
    equals, portrait = photo_of(cast["Eve"][0], cast["Ada"][0]), photo_of(cast["Eve"][0])
    portrait.paste(Image.open(cast["Ada"][0]), (20, 20))
    photos = {"equals.png": saved(equals), "portrait.png": saved(portrait)}
    shutil.copy("g", "served")
    result = run("enroll", "g", *(put(*photo) for photo in photos.items()), "--name", "Eve", status=1)
    assert result.stderr.startswith("equals.png: holds 2 faces, none clearly the subject")
    with Gallery("served") as gallery, serving(gallery) as client:
        (failure,) = enroll(client, "Eve", *photos.items()).json()["failures"]
    assert failure["message"] == result.stderr.strip()
    for gallery in ("g", "served"):
        assert counts(gallery)["Eve"] == 1
        assert run("identify", gallery, "portrait.png", "--json").lines[0]["name"] == "Eve"


def test_a_detected_face_that_fails_the_face_test_is_unknown(cast, monkeypatch):
    judge = Snapshot.judge
    monkeypatch.setattr(
        Snapshot,
        "judge",
        lambda self, features, *more: judge(self, features, *more)._replace(
            is_face=np.zeros(len(features), bool)
        ),
    )
    put("photo.png", saved(photo_of(cast["Eve"][0])))
    photo, crop = run("identify", "g", "photo.png", cast["Eve"][0], "--json").lines
    assert (photo["outcome"], crop["outcome"]) == ("unknown", "not_a_face")
    assert "clearer picture" in photo["reason"]
    assert run("identify", "g", "photo.png", "--threshold", -9, "--json").lines[0]["name"] is None


def test_composed_and_decomposed_names_are_one_person(cast):
    decomposed = unicodedata.normalize("NFD", "Zoë 李")
    put(f"f/{decomposed}/1.pgm", cast["Eve"][0])
    run("enroll", "g", "f", put("Zoë 李_2.pgm", cast["Eve"][1]))
    assert counts("g")["Zoë 李"] == 2
    run("verify", "g", decomposed, cast["Eve"][0])


def test_a_list_saved_on_windows_gives_the_same_model_in_any_order(cast):
    lines = [
        f"{put(f'my faces/{name}{number}.pgm', cast[name][number])},{name}".replace("/", "\\")
        for name in ("Dee", "Cy", "Ben", "Ada")
        for number in (3, 2, 1, 0)
    ]
    put("list.csv", "\r\n".join(["Path,Label", "", *lines, ",", ""]).encode("utf-8-sig"))
    run("enroll", "listed", "list.csv")
    listed, usual = (run("identify", gallery, *cast["Eve"], "--json").lines for gallery in ("listed", "g"))
    assert counts("listed") == counts("g")
    for key in ("score", "threshold", "residual"):
        assert [line[key] for line in listed] == pytest.approx([line[key] for line in usual], abs=1e-5)


@pytest.mark.parametrize("method", CROP_METHODS)
@pytest.mark.parametrize("case", ["one picture", "one each", "black", "black and white"])
def test_the_least_that_a_gallery_can_hold_never_gives_nan(cast, method, case):
    black, white = (saved(np.full((112, 92), level, np.uint8)) for level in (0, 255))
    pictures = {
        "one picture": [cast["Ada"][0]],
        "one each": [cast["Ada"][0], cast["Ben"][0]],
        "black": [black],
        "black and white": [black, white],
    }[case]
    files = [put(f"f/s{number}/1.png", picture) for number, picture in enumerate(pictures)]
    run("enroll", "least", "f", "--method", method, "--components", 500)
    *own, stranger = run("identify", "least", *files, cast["Eve"][0], "--json").lines
    assert np.isfinite([[line[key] for key in ("score", "threshold", "residual")] for line in own]).all()
    assert stranger["name"] is None
    assert run("info", "least", "--json").lines[0]["people"] == len(files)


@pytest.mark.parametrize("cause", ["cut off", "not a gallery", "upgrade"])
@pytest.mark.parametrize("command", ["identify g a.pgm", "enroll g a.pgm", "forget g Ada --yes", "refit g"])
def test_an_unsound_gallery_is_refused_untouched(cast, cause, command):
    put("a.pgm", cast["Eve"][0])
    if cause == "cut off":
        os.truncate("g", Path("g").stat().st_size // 2)
    else:
        with closing(sqlite3.connect("g")) as connection:
            connection.execute(f"PRAGMA {'user_version' if cause == 'upgrade' else 'application_id'} = 99")
    before = Path("g").read_bytes()
    assert re.fullmatch(f"Error: g: .*{cause}.*\n", run(*command.split(), status=1).stderr)
    assert Path("g").read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be replaced there")
def test_a_gallery_replaced_under_a_server_is_neither_read_nor_written(original, cast):
    with Gallery("g") as gallery, serving(gallery) as client:
        assert identify(client, cast["Ada"][0]).json()[0]["name"] == "Ada"
        Path(shutil.copy(original, "restored")).replace("g")
        for reply in (
            identify(client, cast["Ada"][0]),
            enroll(client, "Eve", cast["Eve"][0]),
            client.get("/api/people"),
        ):
            refused(reply, 503, "replaced")
    assert Path("g").read_bytes() == original.read_bytes()


def test_a_gallery_left_empty_by_a_failed_enrolment_says_so(cast):
    run("enroll", "new", put("Eve.jpg", b""), status=1)
    assert run("identify", "new", cast["Eve"][0]).stderr.startswith("new: holds nobody yet")


def test_slips_in_python_are_named(cast):
    with Gallery("g") as gallery, cast["Eve"][0].open("rb") as file:
        with pytest.raises(EigenfacesError, match="not BufferedReader"):
            gallery.enroll("Eve", file)
        with pytest.raises(EigenfacesError, match=r"must be \[x, y, width, height\]"):
            gallery.enroll("Eve", cast["Eve"][0], box=(1, 2))
        assert gallery.identify(cast["Eve"][0], top=-1)[0].candidates == ()


def test_the_threshold_that_info_shows_can_be_typed_back(cast):
    run("refit", "g", "--method", "eigenfaces")
    shown = re.search(r"Threshold +(\S+) ", run("info", "g").stdout)[1]
    assert run("identify", "g", cast["Ada"][0], "--threshold", shown, "--json").lines[0]["threshold"] < 0


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere files' names are always Unicode")
def test_a_name_outside_the_locale_is_exported():
    run("rename", "g", "Ada", "李")
    plain = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    subprocess.run([sys.executable, "-m", "eigenfaces", "export", "g", "out"], env=plain, check=True)
    run("import", "copy", "out")
    assert counts("copy") == counts("g")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_results_are_not_written_into_the_progress_bar():
    script = (
        "import time; from eigenfaces.cli import output, progress; progress._BAR_AFTER_SECONDS = 0\n"
        "with progress.progress_bar() as advance:\n"
        "    for write in output.say, output.note:\n"
        "        advance('Working', 1, 2); time.sleep(0.3); write('[red]a line ' * 9 + 'ends')\n"
    )
    terminal, end = os.openpty()
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=end, stderr=end, env=os.environ | {"TERM": "xterm"}
    ):
        os.close(end)
        written = b""
        with suppress(OSError), os.fdopen(terminal, "rb", buffering=0) as screen:
            while chunk := screen.read(4096):
                written += chunk
    # What stays on a line is what follows its last erasure.
    shown = [line.rpartition("\x1b[2K")[2] for line in written.decode().split("\r\n")]
    assert b"Working" in written
    assert shown.count("[red]a line " * 9 + "ends") == 2
