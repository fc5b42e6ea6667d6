import sys

import cv2
import numpy as np
import pytest

from eigenfaces import EigenfacesError, Gallery
from eigenfaces.imaging import video
from eigenfaces.imaging.decode import resize
from eigenfaces.imaging.video import Video, video_writer

FPS = 16


def scene(*placed):
    """A 400x240 frame with each (crop, x) in it."""
    frame = np.full((240, 400), 45, np.uint8)
    for crop, x in placed:
        frame[50:190, x : x + 115] = resize(crop, (115, 140))
    return np.dstack([frame] * 3)


def film(path, frames):
    with video_writer(path, FPS) as write:
        for frame in frames:
            write(frame)
    return path


def walk(crop, seconds, start=40):
    return [scene((crop, start + step)) for step in range(int(seconds * FPS))]


@pytest.fixture(scope="module")
def cast(people, att_crops):
    """Two members and a stranger: (name, crop)."""
    return [(name, att_crops[name][0]) for name in (list(people)[index] for index in (0, 2, -1))]


@pytest.fixture(scope="module")
def club(tmp_path_factory, people, att_crops):
    with Gallery(tmp_path_factory.mktemp("club") / "g", photos=True) as gallery:
        gallery.enroll_all(
            {name: [scene((crop, 140)) for crop in att_crops[name][:4]] for name in list(people)[:8]}
        )
        yield gallery


def test_two_faces_at_once_are_two_tracks(club, cast, tmp_path):
    (name, member), _, (_, stranger) = cast
    frames = [scene((member, 10 + step), (stranger, 270 - step)) for step in range(2 * FPS)]
    tracks = list(club.watch(film(tmp_path / "both.mp4", [scene()] * FPS + frames)))
    assert {(track.name, track.outcome) for track in tracks} == {(name, "known"), (None, "unknown")}
    assert [(track.start, track.end) for track in tracks] == [pytest.approx((1, 2.9), abs=0.15)] * 2


def test_a_cut_to_somebody_else_in_the_same_place_starts_a_track(club, cast, tmp_path):
    frames = [frame for _, crop in cast for frame in walk(crop, 1)]
    tracks = list(club.watch(film(tmp_path / "cuts.mp4", frames)))
    assert [(track.name, round(track.start)) for track in tracks] == [
        (cast[0][0], 0),
        (cast[1][0], 1),
        (None, 2),
    ]


def test_a_brief_absence_keeps_the_track_and_a_long_one_ends_it(club, cast, tmp_path):
    shot = walk(cast[0][1], 0.5)
    frames = shot + [scene()] * (FPS // 2) + shot + [scene()] * (2 * FPS) + shot
    assert [round(track.start, 1) for track in club.watch(film(tmp_path / "gaps.mp4", frames))] == [0, 3.5]


def test_the_annotated_copy_is_whole_and_replaces_nothing(club, cast, tmp_path):
    source = film(tmp_path / "in.mp4", walk(cast[0][1], 1))
    list(club.watch(source, annotate=tmp_path / "out.mp4"))
    with Video(tmp_path / "out.mp4") as copy:
        colourfulness = [np.ptp(frame.pixels, axis=2).max() for frame in copy.frames(colour=True)]
    assert len(colourfulness) == FPS
    assert min(colourfulness) > 100
    with pytest.raises(EigenfacesError, match="already exists"):
        list(club.watch(source, annotate=source))


def test_ctrl_c_ends_a_cameras_footage(club, cast, tmp_path, monkeypatch):
    source, capture, clock = film(tmp_path / "in.mp4", walk(cast[0][1], 3)), cv2.VideoCapture, [0.0]

    class Camera:
        def __init__(self):
            self.played = capture(str(source))

        def __getattr__(self, name):
            return getattr(self.played, name)

        def grab(self):
            clock[0] += 1 / FPS
            if not self.played.grab():
                raise KeyboardInterrupt
            return True

    monkeypatch.setattr(cv2, "VideoCapture", lambda *what: Camera() if what == (0,) else capture(*what))
    monkeypatch.setattr(video, "monotonic", lambda: clock[0])
    tracks = list(club.watch(0, annotate=tmp_path / "seen.avi"))
    assert [(track.name, round(track.end)) for track in tracks] == [(cast[0][0], 3)]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.mp4", "seen.avi"]


def test_a_cut_off_file_gives_its_tracks_and_then_an_error(club, cast, tmp_path):
    path = film(tmp_path / "cut.avi", walk(cast[0][1], 3))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    tracks = club.watch(path)
    assert next(tracks).name == cast[0][0]
    with pytest.raises(EigenfacesError, match=r"cut\.avi: is cut off"):
        next(tracks)


@pytest.mark.parametrize("content", [None, b"", b"not a film" * 99])
def test_a_source_that_will_not_open_is_an_error(club, tmp_path, content):
    if content is not None:
        (tmp_path / "bad.mp4").write_bytes(content)
    with pytest.raises(EigenfacesError, match=r"bad\.mp4"):
        list(club.watch(tmp_path / "bad.mp4"))


def test_a_clip_enrols_its_sharp_frames(cast, tmp_path):
    frames = walk(cast[0][1], 3)
    frames[20:26] = [cv2.GaussianBlur(frame, (0, 0), 3) for frame in frames[20:26]]
    with Gallery(tmp_path / "g") as gallery:
        gallery.enroll("Ada", film(tmp_path / "ada.avi", frames))
        seconds = [float(picture.source.split()[-2]) for picture in gallery.pictures("Ada")]
        assert 1 <= len(seconds) <= 10
        assert not [second for second in seconds if 1.15 < second < 1.55]
        assert gallery.identify(frames[0])[0].name == "Ada"


def test_a_clips_name_says_who_unless_a_camera_chose_it(cast, tmp_path):
    clips = [film(tmp_path / name, walk(cast[0][1], 0.5)) for name in ("Ada.mp4", "VID_20240101.mp4")]
    with Gallery(tmp_path / "g") as gallery:
        report = gallery.enroll_all(clips)
    assert (list(report.added), [failure.file for failure in report.failures]) == (["Ada"], [str(clips[1])])


def test_a_photo_is_not_a_video(club, cast, tmp_path):
    cv2.imwrite(str(tmp_path / "a.jpg"), scene((cast[0][1], 40)))
    with pytest.raises(EigenfacesError, match="is a picture"):
        list(club.watch(tmp_path / "a.jpg"))


def test_a_clip_of_two_people_is_refused(cast, tmp_path):
    with Gallery(tmp_path / "g") as gallery, pytest.raises(EigenfacesError, match="none clearly the subject"):
        gallery.enroll("Ada", film(tmp_path / "two.mp4", walk(cast[0][1], 1) + walk(cast[1][1], 1)))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_path_that_is_not_utf8_is_refused(tmp_path):
    path = tmp_path / "caf\udce9.mp4"
    path.touch()
    for use in (Video, lambda path: film(path, [scene()])):
        with pytest.raises(EigenfacesError, match="UTF-8"):
            use(path)
