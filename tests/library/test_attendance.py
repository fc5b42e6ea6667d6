import csv
import io
from dataclasses import replace

import pytest

from eigenfaces import EigenfacesError, attendance
from eigenfaces.library.attendance import Attendance, Row, roll_call
from tests.library.roll import CAST
from tests.video.filming import film, walk


@pytest.fixture
def club(roll):
    for name in ("Ada", "Bob", "Cal"):
        roll.gallery.enroll(name, [roll.image((name, number)) for number in range(5)])
    return roll


def test_photos_and_clips_of_a_folder_give_one_row_each(club, tmp_path):
    photo = club.add("monday/a.jpg", ("Ada", 1), ("Dee", 0), ("Eve", 0))
    club.add("monday/b.jpg", ("Dee", 0))
    (club.folder / "monday/clips").mkdir()
    clip = film(club.folder / "monday/clips/door.mp4", walk(club.crops[CAST["Bob"]][1], 1))
    result = attendance(club.gallery, [club.folder / "monday", tmp_path / "gone.mp4"])
    assert [(row.name, row.status, row.file) for row in result.rows] == [
        ("Ada", "present", str(photo)),
        ("Bob", "present", str(clip)),
        ("Cal", "absent", None),
    ]
    assert result.rows[0].time is None
    assert 0 <= result.rows[1].time <= 1
    assert (result.visitors, [failure.file for failure in result.failures]) == (
        2,
        [str(tmp_path / "gone.mp4")],
    )
    with pytest.raises(EigenfacesError, match="gone"):
        attendance(club.gallery, [tmp_path / "gone.jpg"])
    only_clips = attendance(club.gallery, clip.parent)
    assert (only_clips.rows[1].status, only_clips.failures) == ("present", [])


def test_a_cut_off_clip_counts_whom_it_showed_and_is_reported(club, tmp_path):
    clip = film(tmp_path / "door.avi", walk(club.crops[CAST["Bob"]][1], 3), codec="mpeg4")
    clip.write_bytes(clip.read_bytes()[: clip.stat().st_size * 2 // 3])
    result = attendance(club.gallery, clip)
    assert [row.name for row in result.rows if row.status == "present"] == ["Bob"]
    assert ["is cut off" in failure.message for failure in result.failures] == [True]


def test_a_close_face_is_unsure_and_a_learned_stranger_is_a_visitor(club):
    club.gallery.rename("Cal", "Stranger 1")
    ada, bob, cal = (club.gallery.identify(club.image((name, 1)))[0] for name in ("Ada", "Bob", "Cal"))
    close = [replace(match, outcome="unknown", name=None, is_close=True, score=9.0) for match in (ada, bob)]
    result = roll_call(club.gallery.snapshot(), [ada, *close, cal])
    assert [row[:3] for row in result.rows] == [("Ada", "present", ada.score), ("Bob", "unsure", 9.0)]
    assert result.visitors == 1


def test_names_and_files_stay_text_in_a_spreadsheet():
    rows = [Row('=HYPERLINK("x"), Jr', "present", -0.5, "@a.mp4", 1.234), Row("Zoë", "absent")]
    assert list(csv.reader(io.StringIO(Attendance(rows, 0).to_csv()))) == [
        ["name", "status", "score", "file", "time"],
        ['\'=HYPERLINK("x"), Jr', "present", "-0.5", "'@a.mp4", "1.23"],
        ["Zoë", "absent", "", "", ""],
    ]
    assert Attendance(rows, 0).to_csv_bytes().startswith(b"\xef\xbb\xbfname,")
