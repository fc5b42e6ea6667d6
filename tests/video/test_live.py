import gc
import shutil

import numpy as np
import pytest

from eigenfaces import Gallery
from eigenfaces.imaging.video_file import VideoFile
from eigenfaces.video.live import Live
from eigenfaces.video.tracklets import Sighting
from tests.video.filming import scene


def names(live, frames, start=0):
    return [
        [face.match.name for face in live.push(frame, start + step / 4)] for step, frame in enumerate(frames)
    ]


def test_a_name_comes_with_the_third_frame_and_goes_with_its_face(club_of, method, cast):
    (name, member), _, (_, stranger) = cast
    frames = [scene((member, 100))] * 4 + [scene((stranger, 100))] * 4 + [scene()]
    assert names(Live(club_of(method).snapshot), frames) == [[None]] * 2 + [[name]] * 2 + [[None]] * 4 + [[]]


def test_each_face_keeps_its_number_and_has_this_frames_box(club, cast):
    live = Live(club.snapshot)
    frames = [scene((cast[0][1], 10 + 15 * step), (cast[2][1], 270)) for step in range(4)]
    seen = [
        sorted(live.push(frame, step / 4), key=lambda face: face.match.box)
        for step, frame in enumerate(frames)
    ]
    assert len({(left.track, right.track) for left, right in seen}) == 1
    assert np.diff([left.match.box[0] for left, _ in seen]) == pytest.approx([15] * 3, abs=8)
    assert all(right.match.reason for _, right in seen)


def test_the_running_mean_is_tested_at_half_the_rate(club, cast):
    live, frame = Live(club.snapshot), scene((cast[0][1], 100))
    match = [live.push(frame, step / 4) for step in range(3)][-1][0].match
    with Gallery(club.path, false_accept_rate=club.snapshot().settings.false_accept_rate / 2) as stricter:
        assert match.threshold == pytest.approx(stricter.identify(frame)[0].threshold)
    assert match.threshold > club.identify(frame)[0].threshold


def test_a_forgotten_name_goes_at_once(club, cast, tmp_path):
    name, frames = cast[0][0], [scene((cast[0][1], 100))] * 3
    with Gallery(shutil.copy(club.path, tmp_path / "g")) as gallery:
        live = Live(gallery.snapshot)
        assert names(live, frames)[-1] == [name]
        gallery.forget(name)
        assert names(live, frames[:1], start=1) == [[None]]


def test_an_empty_gallery_names_nobody_until_somebody_is_enrolled(cast, tmp_path):
    frames = [scene((cast[0][1], 100))] * 3
    with Gallery(tmp_path / "g", method="local") as gallery:
        live = Live(gallery.snapshot)
        assert names(live, frames) == [[None]] * 3
        gallery.enroll("Ada", frames[0])
        assert names(live, frames, start=1)[-1] == ["Ada"]


@pytest.mark.parametrize("later", [-5, 60])
def test_a_step_back_or_a_long_pause_starts_afresh(club, cast, later):
    live, frames = Live(club.snapshot), [scene((cast[0][1], 100))] * 3
    assert names(live, frames) == names(live, frames, start=later) == [[None], [None], [cast[0][0]]]


def test_memory_does_not_grow_with_time(club, cast, monkeypatch):
    snapshot, frame = club.snapshot(), scene((cast[0][1], 100))
    faces = snapshot.framing.faces(snapshot.framing.load(frame))
    monkeypatch.setattr(type(snapshot.framing), "faces", lambda *_: faces)

    def sightings():
        gc.collect()
        return sum(type(each) is Sighting for each in gc.get_objects())

    before, live = sightings(), Live(club.snapshot)
    assert names(live, [frame[:8, :8]] * 300)[-1] == [cast[0][0]]
    assert sightings() - before <= 40


@pytest.mark.parametrize("per_second", [2, 10])
def test_a_real_clip_keeps_its_name_in_every_frame(sface, data, tmp_path, per_second):
    with Gallery(tmp_path / "g", photos=True, method="deep") as gallery:
        gallery.enroll_all(
            {each.name: sorted(each.iterdir())[:2] for each in sorted((data / "web").iterdir())[:10]}
        )
        gallery.enroll("signer", data / "video/again.mkv")
        live = Live(gallery.snapshot)
        with VideoFile(data / "video/yes.mkv") as video:
            seen = [live.push(pixels, seconds)[0].match.name for seconds, pixels in video.frames(per_second)]
    assert set(seen[2:]) == {"signer"}
