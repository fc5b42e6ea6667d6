import json

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from eigenfaces import EigenfacesError
from eigenfaces.cli.watch import command
from eigenfaces.imaging import video_cameras
from eigenfaces.video.sources import Address
from tests.video.cameras import PASSWORD, motion_jpeg, rtsp, serving, silent
from tests.video.filming import FPS, cut_to, film, played, scene, walk


def marked_times(path):
    """The scenes are grey, so any colour is a mark."""
    return [seconds for seconds, pixels in played(path) if np.ptp(pixels, axis=2).max() > 100]


def test_frames_may_be_arrays_images_or_timed_pairs(club, cast):
    name, frames = cast[0][0], walk(cast[0][1], 0.25)
    for source, end in [
        (frames, 0.38),
        (np.array(frames)[..., 0], 0.38),
        (map(Image.fromarray, frames), 0.38),
        (zip([0, 0.5, 1, 3], frames, strict=True), 3),
    ]:
        assert [(track.name, track.end, track.file) for track in club.watch(source)] == [(name, end, None)]
    assert list(club.watch([])) == []


def test_the_caller_may_fill_one_array_again_and_again(club, cast):
    def frames():
        shared = scene()
        for _, crop in cast[:2]:
            for frame in walk(crop, 0.5):
                shared[:] = frame
                yield shared

    assert [(track.name, track.start) for track in club.watch(frames())] == [(cast[0][0], 0), (cast[1][0], 1)]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (scene(), "for one picture use"),
        (Image.new("L", (9, 9)), "for one picture use"),
        ([(1, scene()), (0.5, scene())], "<frame 2>: its time must be 1 seconds or more"),
        ([(float("nan"), scene())], "<frame 1>: its time"),
        ([scene(), None], "not NoneType"),
        (["a.mp4", scene()], "not both"),
    ],
)
def test_bad_frames_are_refused_with_the_cause(club, source, cause):
    with pytest.raises(EigenfacesError, match=cause):
        list(club.watch(source))


def test_several_files_are_all_watched_before_the_bad_ones_are_reported(club, cast, tmp_path):
    cut = cut_to(film(tmp_path / "cut.avi", walk(cast[0][1], 2), codec="mjpeg"), 0.5)
    whole, found = film(tmp_path / "whole.mp4", walk(cast[1][1], 0.5)), []
    with pytest.raises(EigenfacesError, match=r"cut\.avi: is cut off.*absent\.mp4: there is no such"):
        found.extend(club.watch([cut, tmp_path / "absent.mp4", whole]))
    assert [(track.file, track.name) for track in found] == [(str(cut), cast[0][0]), (str(whole), cast[1][0])]


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi"])
def test_the_marked_copy_shows_a_name_at_the_printed_times(club, cast, tmp_path, suffix):
    times = [0, 1 / FPS, 2 / FPS, 2, 2.25, 2.5, 3, 5]
    source = film(tmp_path / "in.mp4", [scene()] * 3 + walk(cast[0][1], 0.25) + [scene()], times=times)
    (track,) = club.watch(source, annotate=tmp_path / f"out{suffix}")
    assert (track.start, track.end) == (2, 3)
    assert [seconds for seconds, _ in played(tmp_path / f"out{suffix}")] == pytest.approx(times, abs=0.01)
    assert marked_times(tmp_path / f"out{suffix}") == pytest.approx(times[3:7], abs=0.01)


def test_every_frame_is_marked_and_no_file_is_replaced(club, cast, tmp_path):
    source = film(tmp_path / "in.mp4", walk(cast[0][1], 1), fps=30)
    list(club.watch(source, annotate=tmp_path / "out.mp4"))
    assert len(marked_times(tmp_path / "out.mp4")) == FPS
    with pytest.raises(EigenfacesError, match="already exists"):
        list(club.watch(source, annotate=source))
    with pytest.raises(EigenfacesError, match="of one video"):
        list(club.watch([source, source], annotate=tmp_path / "both.mp4"))


def test_a_full_disk_is_reported_and_leaves_nothing(club, cast, tmp_path):
    resource = pytest.importorskip("resource")
    source, usual = (
        film(tmp_path / "in.mp4", walk(cast[0][1], 0.5)),
        resource.getrlimit(resource.RLIMIT_FSIZE),
    )
    tracks = club.watch(source, annotate=tmp_path / "out.mp4")
    next(tracks)
    with pytest.raises(EigenfacesError, match=r"out\.mp4: cannot be written"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, usual[1]))
        try:
            next(tracks)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert list(tmp_path.iterdir()) == [source]


def test_given_frames_can_be_marked(club, cast, tmp_path):
    list(club.watch([scene(), *walk(cast[0][1], 0.25)], annotate=tmp_path / "out.mp4"))
    assert marked_times(tmp_path / "out.mp4") == [0.125, 0.25, 0.375, 0.5]


def test_ctrl_c_ends_a_cameras_footage(club, cast, tmp_path, monkeypatch):
    frames, clock = walk(cast[0][1], 1), [50.0]

    class Camera:
        def __init__(self, number):
            self.isOpened, self.get, self.release = lambda: number == 0, lambda _: FPS, lambda: None

        def read(self):
            clock[0] += 1 / FPS
            if not frames:
                raise KeyboardInterrupt
            return True, frames.pop(0)

    monkeypatch.setattr(cv2, "VideoCapture", Camera)
    monkeypatch.setattr(video_cameras, "monotonic", lambda: clock[0])
    tracks = list(club.watch(0, annotate=tmp_path / "seen.avi"))
    assert [(track.name, track.end, track.file) for track in tracks] == [(cast[0][0], 0.88, "camera 0")]
    assert [path.name for path in tmp_path.iterdir()] == ["seen.avi"]
    assert len(marked_times(tmp_path / "seen.avi")) == 8
    with pytest.raises(EigenfacesError, match="camera 1: cannot be opened"):
        list(club.watch("1"))


@pytest.mark.parametrize("scheme", ["rtsp", "http"])
def test_the_command_watches_an_address_and_prints_no_password(club, cast, tmp_path, scheme):
    frames = walk(cast[0][1], 2)
    raw = film(tmp_path / "a.h264", frames, options={"bf": "0"})
    with serving(rtsp(raw) if scheme == "rtsp" else motion_jpeg(frames)) as server:
        address = f"{scheme}://admin:{PASSWORD}@{server.host}/video?pwd={PASSWORD}"
        result = CliRunner().invoke(command, [str(club.path), address, "--json"], catch_exceptions=False)
    line = json.loads(result.stdout)
    assert (line["name"], line["file"]) == (cast[0][0], f"{scheme}://{server.host}")
    assert PASSWORD not in result.output


def test_a_camera_that_stops_still_leaves_its_marked_copy(club, cast, tmp_path, monkeypatch):
    monkeypatch.setattr(video_cameras, "TIMEOUT", 1.5)
    with (
        serving(motion_jpeg(walk(cast[0][1], 2), then_hangs=True)) as server,
        pytest.raises(EigenfacesError, match="the camera stopped"),
    ):
        list(club.watch(Address(f"http://admin:{PASSWORD}@{server.host}/"), annotate=tmp_path / "out.mp4"))
    assert len(marked_times(tmp_path / "out.mp4")) >= 3


def test_a_plain_string_is_never_opened_as_an_address(club):
    with serving(silent) as server, pytest.raises(EigenfacesError, match="opened only by") as error:
        list(club.watch(f"http://admin:{PASSWORD}@{server.host}/a.mp4"))
    assert server.requests == [] and PASSWORD not in str(error.value)


def test_the_command_names_each_file_and_gives_the_reason(club, cast, tmp_path):
    clips = [str(film(tmp_path / f"{index}.mp4", walk(cast[index][1], 0.5))) for index in (0, 2)]
    known, unknown = CliRunner().invoke(command, [str(club.path), *clips]).stdout.splitlines()
    assert known.startswith(f"{clips[0]}  0:00.0 to 0:00.4  {cast[0][0]} (score")
    assert unknown.startswith(f"{clips[1]}  0:00.0 to 0:00.4  unknown") and "): " in unknown
