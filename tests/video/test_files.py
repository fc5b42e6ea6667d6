import os
import struct
import subprocess
import sys
import wave
from fractions import Fraction

import av
import numpy as np
import pytest

from eigenfaces.errors import InputError
from eigenfaces.imaging.video import Frame, is_clip
from eigenfaces.imaging.video_file import VideoFile
from eigenfaces.imaging.video_writer import SUFFIXES, VideoWriter
from tests.video.cameras import serving, silent
from tests.video.filming import FPS, cut_to, film, played

FAST_START = {"movflags": "faststart"}
FRAGMENTS = {"movflags": "empty_moov", "frag_duration": "300000"}


def noise(count):
    """Frames that all take as many bytes, so that a share of the file is that share of the time."""
    return list(np.random.default_rng(0).integers(0, 256, (count, 48, 64, 3), np.uint8))


def corner(width=64, height=48):
    """Grey, with the top left quarter red."""
    frame = np.full((height, width, 3), 100, np.uint8)
    frame[: height // 2, : width // 2] = 200, 30, 30
    return frame


def read(path, per_second=None):
    with VideoFile(path) as video:
        return list(video.frames(per_second))


def assert_alike(found, expected):
    assert found.shape == expected.shape
    assert np.abs(found.astype(int) - expected).mean() < 6


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [
        *(
            (suffix, "libx264")
            for suffix in (".mp4", ".MOV", ".mkv", ".ts", ".m2ts", ".flv", ".h264", ".avi")
        ),
        *((".mpg", "mpeg2video"), (".vob", "mpeg2video"), (".m2v", "mpeg2video"), (".wmv", "wmv2")),
        *((".webm", "libvpx"), (".3gp", "mpeg4"), (".avi", "mjpeg")),
    ],
)
def test_ordinary_files_are_clips_and_read_whole(tmp_path, suffix, codec):
    path = film(tmp_path / f"a{suffix}", [corner()] * 50, fps=25, codec=codec)
    frames = read(path)
    assert is_clip(path)
    assert [frame.seconds for frame in frames] == pytest.approx(np.arange(50) / 25, abs=0.13)
    assert_alike(frames[-1].pixels, corner())


@pytest.mark.parametrize("fps", [5, 8, 10, 25, Fraction(30000, 1001), 120])
def test_frames_are_sampled_at_the_rate_asked(tmp_path, fps):
    path = film(tmp_path / "a.mkv", [corner()] * round(3 * fps), fps=fps)
    assert len(read(path, 8)) == pytest.approx(3 * min(fps, 8), abs=1)


@pytest.mark.parametrize("suffix", [".mkv", ".mp4", ".flv", ".ts"])
def test_sound_that_outlasts_the_picture_is_no_cut(tmp_path, suffix):
    assert len(read(film(tmp_path / f"a{suffix}", noise(FPS), sound=4))) == FPS


@pytest.mark.parametrize("suffix", [".mkv", ".mp4"])
def test_a_still_ending_is_no_cut(tmp_path, suffix):
    assert len(read(film(tmp_path / f"a{suffix}", noise(5), times=[0, 0.1, 0.2, 3, 9]))) == 5


@pytest.mark.parametrize(("skipped", "shown"), [(1, 2), (0, 1), (1, 1)])
def test_a_lossless_trim_is_whole(tmp_path, skipped, shown):
    """An editor trims by changing the edit list, and leaves the frames in the file."""
    path = film(tmp_path / "a.mp4", noise(3 * FPS), options={"bf": "0"})
    content = bytearray(path.read_bytes())
    movie_rate, track_rate = (
        struct.unpack_from(">I", content, content.rindex(box) + 16)[0] for box in (b"mvhd", b"mdhd")
    )
    struct.pack_into(">II", content, content.rindex(b"elst") + 12, shown * movie_rate, skipped * track_rate)
    path.write_bytes(content)
    assert [frame.seconds for frame in read(path)] == pytest.approx(np.arange(shown * FPS) / FPS)


@pytest.mark.parametrize("share", [0.3, 0.85])
@pytest.mark.parametrize(
    ("suffix", "muxer"),
    [(".mp4", FAST_START), (".mp4", FRAGMENTS), (".mkv", None), (".avi", None), (".flv", None)],
)
def test_a_cut_off_file_is_reported_after_its_frames(tmp_path, suffix, muxer, share):
    path, frames = cut_to(film(tmp_path / f"a{suffix}", noise(3 * FPS), muxer=muxer), share), []
    with pytest.raises(InputError, match=rf"a\{suffix}: is cut off at"), VideoFile(path) as video:
        frames.extend(video.frames())
    assert len(frames) == pytest.approx(share * 3 * FPS, abs=5)


def test_an_avi_of_unknown_length_is_whole(tmp_path):
    path = film(tmp_path / "a.avi", noise(FPS), codec="mpeg4")
    content = bytearray(path.read_bytes())
    struct.pack_into("<I", content, content.index(b"strh") + 40, 2**30)
    path.write_bytes(content)
    assert len(read(path)) == FPS


def test_a_cut_between_two_frames_is_reported(tmp_path):
    path = film(tmp_path / "a.mp4", noise(3 * FPS), muxer=FAST_START)
    with av.open(str(path)) as container:
        start_of_frame = [packet.pos for packet in container.demux()][40]
    path.write_bytes(path.read_bytes()[:start_of_frame])
    with pytest.raises(InputError, match=r"is cut off at 2\.\d s of 3\.0 s"):
        read(path)


def test_a_lost_stretch_is_reported(tmp_path):
    path = film(tmp_path / "a.mp4", noise(3 * FPS), options={"g": "8"})
    content = bytearray(path.read_bytes())
    third = len(content) // 3
    content[third : 2 * third] = bytes(third)
    path.write_bytes(content)
    with pytest.raises(InputError, match=r"is damaged: 1\d of its 48 frames"):
        read(path)


def test_joined_recordings_keep_one_clock(tmp_path):
    path = film(tmp_path / "a.ts", noise(2 * FPS))
    path.write_bytes(2 * path.read_bytes())
    assert [frame.seconds for frame in read(path)] == pytest.approx(np.arange(4 * FPS) / FPS, abs=0.01)


@pytest.mark.parametrize("suffix", [".mts", ".mp4", ".mkv"])
@pytest.mark.parametrize("stored_width", [32, 96])
def test_pixels_are_made_square(tmp_path, suffix, stored_width):
    def stretch(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(64, stored_width)

    path = film(tmp_path / f"a{suffix}", [corner(stored_width)] * 4, adjust=stretch)
    assert_alike(read(path)[0].pixels, corner(64))


@pytest.mark.parametrize(
    ("matrix", "shown"),
    [
        ((0, 1, -1, 0), lambda stored: np.rot90(stored, -1)),  # a phone held upright
        ((0, -1, 1, 0), np.rot90),
        ((-1, 0, 0, -1), lambda stored: np.rot90(stored, 2)),
        ((-1, 0, 0, 1), np.fliplr),
        ((0, 1, 1, 0), lambda stored: stored.swapaxes(0, 1)),
    ],
)
def test_frames_are_turned_as_the_file_says(tmp_path, matrix, shown):
    path = film(tmp_path / "a.mp4", [corner()] * 4)
    content, (a, b, c, d) = bytearray(path.read_bytes()), (entry << 16 for entry in matrix)
    struct.pack_into(">5i", content, content.rindex(b"tkhd") + 44, a, b, 0, c, d)
    path.write_bytes(content)
    assert_alike(read(path)[-1].pixels, shown(corner()))


@pytest.mark.parametrize("codec", ["libx264", "mpeg2video"])
def test_interlaced_motion_is_not_combed(tmp_path, codec):
    moments = [np.roll(corner(128, 96), 6 * step, axis=1) for step in range(12)]
    woven = [first.copy() for first in moments[::2]]
    for frame, second in zip(woven, moments[1::2], strict=True):
        frame[1::2] = second[1::2]
    path = film(tmp_path / "a.ts", woven, fps=25, codec=codec, options={"flags": "+ildct+ilme"})

    def combing(pixels):
        return np.abs(np.diff(pixels[4:40].astype(int) @ [0.299, 0.587, 0.114], axis=0)).mean()

    frames = read(path)
    assert [frame.seconds for frame in frames] == pytest.approx(np.arange(6) / 25)
    assert combing(frames[3].pixels) < combing(played(path)[3][1]) / 3


def test_a_phones_ten_bit_hdr_is_read(tmp_path):
    def hybrid_log_gamma(stream):
        context = stream.codec_context
        context.pix_fmt = "yuv420p10le"
        context.colorspace, context.color_primaries, context.color_trc = 9, 9, 18

    grey = np.full((48, 64, 3), 120, np.uint8)
    assert_alike(read(film(tmp_path / "a.mov", [grey] * 4, adjust=hybrid_log_gamma))[0].pixels, grey)


def test_a_title_in_an_old_encoding_does_no_harm(tmp_path):
    path = film(tmp_path / "a.avi", noise(4), adjust=lambda stream: stream.metadata.update(title="cafe"))
    path.write_bytes(path.read_bytes().replace(b"cafe", b"caf\xe9").replace(b"Lavf", b"L\xe9vf"))
    assert len(read(path)) == 4


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
@pytest.mark.parametrize("name", ["caf\udce9.mp4", "rtsp:a.mp4", "100%d.mp4"])
def test_any_file_name_is_written_and_read(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    with VideoWriter((tmp_path / name).relative_to(tmp_path), FPS) as writer:
        writer.write(Frame(0, corner()))
    assert_alike(read(name)[0].pixels, corner())


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mp4", None, "no such video file"),
        ("a.mp4", b"", "it is empty"),
        ("a.mkv", bytes(range(256)) * 9, "not a video"),
        ("app.ts", b"export const answer: number = 42;\n" * 40, "it is text, such as source code"),
        ("a.jpg", b"\xff\xd8", "is a picture"),
    ],
)
def test_what_is_no_video_is_refused_with_the_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read(tmp_path / name)


def test_sound_alone_is_refused(tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))
    with av.open(str(tmp_path / "a.mkv"), "w") as container, av.open(str(tmp_path / "a.wav")) as source:
        stream = container.add_stream("aac", 8000, layout="mono")
        for frame in [*source.decode(), None]:
            container.mux(stream.encode(frame))
    with pytest.raises(InputError, match=r"a\.mkv: holds no video"):
        read(tmp_path / "a.mkv")


def test_an_mp4_that_lost_its_index_is_called_cut_off(tmp_path):
    with pytest.raises(InputError, match="cut off"):
        read(cut_to(film(tmp_path / "a.mp4", noise(FPS)), 0.85))


@pytest.mark.parametrize("name", ["list.m3u8", "list.mp4"])
def test_a_playlist_opens_no_other_file_and_no_address(tmp_path, name):
    film(tmp_path / "other.ts", noise(FPS))
    playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"
    with serving(silent) as server:
        for text in (
            playlist.format("other.ts"),
            playlist.format(f"http://{server.host}/other.ts"),
            "ffconcat version 1.0\nfile other.ts\n",
        ):
            (tmp_path / name).write_text(text)
            with pytest.raises(InputError, match="playlist"):
                read(tmp_path / name)
    assert server.requests == []


def test_reading_leaves_the_hosts_logs_and_environment_alone(tmp_path):
    script = f"""
import os, av.logging, cv2
from eigenfaces.imaging.video_file import VideoFile
av.logging.set_level(av.logging.WARNING)
state = lambda: (dict(os.environ), av.logging.get_level(), cv2.utils.logging.getLogLevel())
before = state()
with VideoFile({os.fspath(film(tmp_path / "a.mp4", noise(4)))!r}) as video:
    assert len(list(video.frames())) == 4
assert state() == before
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    ("fps", "times"),
    [(119.877, np.arange(20) / 119.877), (30, [0, 1 / 30, 0.1, 1.5, 1.6, 4]), (30, [0, 1, 2])],
    ids=["slow motion", "variable rate", "slides"],
)
def test_written_frames_keep_their_times(tmp_path, suffix, fps, times):
    with VideoWriter(tmp_path / f"a{suffix}", fps) as writer:
        for seconds in times:
            writer.write(Frame(seconds, corner(65, 49)))
    stored = played(tmp_path / f"a{suffix}")
    assert [seconds for seconds, _ in stored] == pytest.approx(times, abs=0.001)
    assert_alike(stored[-1][1][:49, :65], corner(65, 49))
    assert len(read(tmp_path / f"a{suffix}")) == len(times)


@pytest.mark.parametrize(
    ("name", "count", "shape"),
    [
        ("trimmed.mp4", 122, (480, 640, 3)),
        ("long-sound.mkv", 65, (480, 640, 3)),
        ("recording.ts", 77, (480, 640, 3)),
        ("slow-motion.mp4", 65, (480, 640, 3)),
        ("wide-pixels.mts", 65, (720, 960, 3)),
    ],
)
def test_real_files_are_whole(data, name, count, shape):
    with VideoFile(data / "faults" / name) as video:
        assert [frame.pixels.shape for frame in video.frames()] == [shape] * count
