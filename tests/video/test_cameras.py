import traceback

import numpy as np
import pytest

from eigenfaces.errors import InputError
from eigenfaces.imaging import video_cameras
from eigenfaces.imaging.video_cameras import Address, NetworkCamera
from tests.video.cameras import PASSWORD, motion_jpeg, rtsp, serving, silent
from tests.video.filming import FPS, film

FADE = [np.full((48, 64, 3), 5 * step, np.uint8) for step in range(2 * FPS)]


def watch(url, frames):
    with NetworkCamera(Address(url)) as camera:
        frames.extend(camera.frames())
    return frames


def refusal(url, frames):
    with pytest.raises(InputError) as error:
        watch(url, frames)
    assert PASSWORD not in "".join(traceback.format_exception(error.value))
    return str(error.value)


def brightness(frames):
    return pytest.approx([frame.pixels.mean() for frame in frames], abs=3)


def test_rtsp_gives_the_frames_at_the_cameras_times(tmp_path):
    with serving(rtsp(film(tmp_path / "a.h264", FADE, options={"bf": "0"}))) as server:
        frames = watch(f"rtsp://admin:{PASSWORD}@{server.host}/main", [])
    assert [pixels.mean() for pixels in FADE] == brightness(frames)
    assert [frame.seconds for frame in frames] == pytest.approx(np.arange(len(FADE)) / FPS, abs=0.07)


def test_motion_jpeg_gives_the_frames_and_uses_no_proxy(monkeypatch):
    with serving(motion_jpeg(FADE)) as server, serving(silent) as proxy:
        monkeypatch.setenv("http_proxy", f"http://{proxy.host}")
        monkeypatch.delenv("no_proxy", raising=False)
        frames = watch(f"http://admin:{PASSWORD}@{server.host}/video", [])
    assert [pixels.mean() for pixels in FADE] == brightness(frames)
    assert proxy.requests == []


@pytest.mark.parametrize("scheme", ["http", "rtsp"])
def test_a_wrong_password_is_named_as_the_cause(tmp_path, scheme):
    with serving(motion_jpeg(FADE) if scheme == "http" else rtsp(None)) as server:
        message = refusal(f"{scheme}://guest:{PASSWORD}@{server.host}/video", [])
    assert message.startswith(f"{scheme}://{server.host}: cannot be opened") and "401" in message


@pytest.mark.parametrize("scheme", ["http", "rtsp"])
def test_a_silent_camera_times_out(monkeypatch, scheme):
    monkeypatch.setattr(video_cameras, "TIMEOUT", 0.3)
    with serving(silent) as server:
        assert "no answer for 0.3 s" in refusal(f"{scheme}://admin:{PASSWORD}@{server.host}/", [])


def test_a_camera_that_falls_silent_is_an_error_after_its_frames(monkeypatch):
    monkeypatch.setattr(video_cameras, "TIMEOUT", 1.5)
    frames = []
    with serving(motion_jpeg(FADE, then_hangs=True)) as server:
        message = refusal(f"http://admin:{PASSWORD}@{server.host}/", frames)
    assert message.endswith("the camera stopped: no answer for 1.5 s")
    assert len(frames) >= len(FADE) - 1


def test_a_camera_cannot_send_us_to_a_local_file(tmp_path):
    clip = film(tmp_path / "private.ts", FADE)

    def redirect(connection):
        connection.request_head()
        connection.send(f"HTTP/1.0 302 Found\r\nLocation: {clip.as_uri()}\r\n\r\n")

    with serving(redirect) as server:
        assert "cannot be opened" in refusal(f"http://{server.host}/", [])


@pytest.mark.parametrize(
    "rest",
    [
        *("admin:{}@camera:554/main", "camera/video?user=admin&pwd={}", "camera/user=admin_password={}"),
        *("admin:a@{}@camera/", "admin:{}/a@camera/", "admin:12#{}@camera/", "camera/?pwd=a@{}", "admin:{}"),
    ],
)
@pytest.mark.parametrize("scheme", ["rtsp", "HTTP", "ftp"])
def test_no_address_prints_its_password(scheme, rest):
    try:
        printed = repr(Address(f"{scheme}://{rest.format(PASSWORD)}"))
    except InputError as error:
        printed = str(error)
    assert printed.startswith(f"{scheme.lower()}://") and PASSWORD not in printed
