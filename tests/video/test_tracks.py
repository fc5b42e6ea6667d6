import numpy as np
import pytest

from eigenfaces import Gallery
from tests.video.filming import scene

# Frames without times count as this many a second.
RATE = 8


def shot(crop, count, start=40):
    return [scene((crop, start + 2 * step)) for step in range(count)]


def spans(tracks):
    """(name, first frame, last frame), in order of appearance."""
    found = [(track.name, round(track.start * RATE), round(track.end * RATE)) for track in tracks]
    return sorted(found, key=lambda span: (span[1], span[0] or ""))


def test_two_faces_at_once_are_two_tracks(club_of, method, cast):
    (name, member), _, (_, stranger) = cast
    frames = [scene()] * 2 + [scene((member, 10 + 2 * step), (stranger, 270 - 2 * step)) for step in range(6)]
    tracks = list(club_of(method).watch(frames))
    assert spans(tracks) == [(None, 2, 7), (name, 2, 7)]
    assert {(track.outcome, bool(track.reason)) for track in tracks} == {("known", False), ("unknown", True)}


def test_a_cut_to_somebody_else_in_the_same_place_starts_a_track(club_of, method, cast):
    frames = [frame for _, crop in cast for frame in shot(crop, 5)]
    assert spans(club_of(method).watch(frames)) == [(cast[0][0], 0, 4), (cast[1][0], 5, 9), (None, 10, 14)]


def test_a_gallery_on_pixels_sees_cuts_too(club_of, cast):
    frames = shot(cast[0][1], 4) + shot(cast[1][1], 4)
    assert spans(club_of("eigenfaces").watch(frames)) == [(cast[0][0], 0, 3), (cast[1][0], 4, 7)]


def test_a_dissolve_does_not_hand_a_name_to_the_next_person(club_of, method, cast):
    (name, member), _, (_, stranger) = cast
    shares = np.clip(np.linspace(-1.5, 2, 29), 0, 1)
    frames = [scene((np.uint8((1 - share) * member + share * stranger), 100)) for share in shares]
    found = spans(club_of(method).watch(frames))
    assert (found[0][0], found[-1][0], found[-1][2]) == (name, None, 28)
    assert max(last for who, _, last in found if who) <= 20


def test_a_brief_absence_keeps_the_track_and_a_long_one_ends_it(club, cast):
    name, seen = cast[0][0], shot(cast[0][1], 4)
    frames = seen + [scene()] * 4 + seen + [scene()] * 12 + seen
    assert spans(club.watch(frames)) == [(name, 0, 11), (name, 24, 27)]


def test_a_passing_hand_does_not_break_a_track(club_of, method, cast):
    name, crop = cast[0]
    covered = crop.copy()
    covered[70:] = np.random.default_rng(0).integers(90, 200, (42, 92))
    frames = shot(crop, 5) + shot(covered, 4, start=50) + shot(crop, 12, start=58)
    assert spans(club_of(method).watch(frames)) == [(name, 0, 20)]


def test_grainy_footage_is_one_track(club_of, method, cast):
    grain = np.random.default_rng(0).normal(0, 14, (8, 240, 400, 1))
    frames = np.uint8(np.clip(shot(cast[2][1] // 2, 8) + grain, 0, 255))
    assert spans(club_of(method).watch(frames)) == [(None, 0, 7)]


def test_a_flicker_is_no_track(club, cast):
    assert list(club.watch(shot(cast[0][1], 2))) == []


def test_a_tracks_score_is_the_mean_of_its_frames_scores(club_of, method, cast, att_crops):
    gallery, name = club_of(method), cast[0][0]
    noise = np.random.default_rng(0).normal(0, 4, (4, 112, 92))
    frames = [scene((np.uint8(np.clip(cast[0][1] + grain, 0, 255)), 100)) for grain in noise]
    (track,) = gallery.watch(enumerate(frames))
    singly = [dict(gallery.identify(frame, top=8)[0].candidates) for frame in frames]
    assert track.nearest == name
    assert track.score == pytest.approx(np.mean([each[name] for each in singly]), abs=1e-4)
    assert (track.face_time, track.face.box) in track.boxes
    assert (track.face.portrait is not None) == (method == "deep")


@pytest.mark.parametrize("leaves_first", [0, 1])
def test_two_tracks_in_view_together_do_not_share_a_name(club, cast, att_crops, monkeypatch, leaves_first):
    name, snapshot = cast[0][0], club.snapshot()
    better, worse = (cast[0][1], 10), (att_crops[name][5], 270)
    frames = [scene(better, worse)] * 4 + [scene((better, worse)[1 - leaves_first])] * 12
    # No second face is so like its person that it must be a mirror.
    usual = type(snapshot).thresholds_for
    monkeypatch.setattr(
        type(snapshot),
        "thresholds_for",
        lambda self, *given: usual(self, *given) + (99 if given[1] < 1e-3 else 0),
    )
    assert [track.name for track in club.watch([scene(worse)] * 3)] == [name]
    left, right = sorted(club.watch(frames), key=lambda track: track.face.box)
    assert (left.name, right.name) == (name, None)
    assert "another face" in right.reason


def test_a_mirror_shares_the_name(club_of, method, cast):
    name, crop = cast[0]
    frames = [scene((crop, 10), (crop[:, ::-1], 270))] * 3
    assert [track.name for track in club_of(method).watch(frames)] == [name, name]


def test_frames_too_poor_to_judge_are_left_out(club, cast, monkeypatch):
    name, frames = cast[0][0], shot(cast[0][1], 6)
    snapshot, poor = club.snapshot(), [False, True] * 3
    usual = type(snapshot).judge

    def judge(self, *given):
        judged = usual(self, *given)
        scores = np.where(np.array(poor)[:, None], -99, judged.scores)
        return judged._replace(scores=scores, flaws=["too blurred" if each else None for each in poor])

    monkeypatch.setattr(type(snapshot), "judge", judge)
    assert [(track.name, track.is_poor) for track in club.watch(frames)] == [(name, False)]
    poor[:] = [True] * 6
    assert [(track.name, track.is_poor, track.reason) for track in club.watch(frames)] == [
        (None, True, "too blurred")
    ]


def test_a_still_face_is_described_twice_a_second(club, cast, monkeypatch):
    extractor, described = type(club.snapshot().extractor), []
    usual = extractor.describe
    monkeypatch.setattr(
        extractor, "describe", lambda self, crops: described.extend(crops) or usual(self, crops)
    )
    assert spans(club.watch([scene((cast[0][1], 100))] * 2 * RATE)) == [(cast[0][0], 0, 15)]
    assert len(described) == 4


def test_real_clips_name_the_enrolled_signer_alone(method, data, tmp_path):
    with Gallery(tmp_path / "g", photos=True, method=method) as gallery:
        gallery.enroll_all(
            {each.name: sorted(each.iterdir())[:3] for each in sorted((data / "web").iterdir())[:10]}
        )
        gallery.enroll("signer", data / "video/again.mkv")
        clips = [data / "video" / name for name in ("yes.mkv", "bird.mkv", "book.mkv")]
        clips += [data / "faults/wide-pixels.mts"]
        found = [(track.file, track.name) for track in gallery.watch(clips)]
    assert found == list(zip(map(str, clips), ["signer", None, None, "signer"], strict=True))
