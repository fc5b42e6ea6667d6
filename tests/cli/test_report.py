import subprocess
import sys
from pathlib import Path


def test_it_writes_a_page_named_after_the_gallery(run, faces_folder):
    run("enroll", "club.gallery", faces_folder, "--method", "eigenfaces", "--crops")
    assert "club-report.html, which contains faces" in run("report", "club.gallery").stdout
    assert b"24 pictures of 6 people" in Path("club-report.html").read_bytes()


def test_a_mistyped_gallery_leaves_nothing_behind(run):
    assert "clob.gallery" in run("report", "clob.gallery", status=1).stderr
    assert list(Path().iterdir()) == []


def test_without_matplotlib_it_names_the_extra():
    code = "import sys; sys.modules['matplotlib'] = None; from eigenfaces.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", code, "report", "g.gallery"], capture_output=True, text=True)
    assert done.stderr.startswith("Error: drawing pictures and reports needs the plots extra")
