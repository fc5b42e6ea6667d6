import cv2
import pytest

from eigenfaces import EigenfacesError, Gallery
from tests.video.filming import film, scene, walk


def test_a_clip_enrols_its_sharp_frames_with_portraits(method, cast, tmp_path):
    frames = walk(cast[0][1], 2)
    frames[20:26] = [cv2.GaussianBlur(frame, (0, 0), 3) for frame in frames[20:26]]
    with Gallery(tmp_path / "g", method=method) as gallery:
        gallery.enroll("Ada", film(tmp_path / "ada.ts", frames))
        seconds = [float(picture.source.split()[-2]) for picture in gallery.pictures("Ada")]
        assert 1 <= len(seconds) <= 10
        assert not [second for second in seconds if 1.15 < second < 1.55]
        assert {face.portrait.shape for face in gallery.faces("Ada").values()} == {(160, 160, 3)}
        assert gallery.identify(frames[0])[0].name == "Ada"


def test_a_clips_name_says_who_unless_a_camera_chose_it(cast, tmp_path):
    clips = [film(tmp_path / name, walk(cast[0][1], 0.5)) for name in ("Ada.mp4", "VID_20240101.mp4")]
    with Gallery(tmp_path / "g", method="local") as gallery:
        report = gallery.enroll_all(clips)
    assert (list(report.added), [failure.file for failure in report.failures]) == (["Ada"], [str(clips[1])])


def test_a_clip_of_two_people_is_refused(method, cast, tmp_path):
    clip = film(tmp_path / "two.mp4", walk(cast[0][1], 0.5) + walk(cast[1][1], 0.5))
    with (
        Gallery(tmp_path / "g", method=method) as gallery,
        pytest.raises(EigenfacesError, match="none clearly"),
    ):
        gallery.enroll("Ada", clip)


def test_a_subject_who_leaves_and_returns_is_one_person(method, cast, tmp_path):
    seen = walk(cast[0][1], 0.5)
    with Gallery(tmp_path / "g", method=method) as gallery:
        gallery.enroll("Ada", film(tmp_path / "a.mp4", seen + [scene()] * 24 + seen))
        assert gallery.identify(seen[0])[0].name == "Ada"


def test_typescript_is_not_taken_for_a_recording(tmp_path):
    (tmp_path / "app.ts").write_text("export const answer: number = 42;\n")
    with Gallery(tmp_path / "g") as gallery, pytest.raises(EigenfacesError, match=r"app\.ts: .*source code"):
        gallery.enroll("Ada", tmp_path / "app.ts")
