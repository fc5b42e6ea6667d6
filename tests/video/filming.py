"""Clips for tests, made with PyAV alone."""

from fractions import Fraction

import av
import numpy as np
from PIL import Image

FPS = 16


def scene(*placed):
    """A 400x240 frame with each (crop, x) in it."""
    frame = np.full((240, 400), 45, np.uint8)
    for crop, x in placed:
        frame[50:190, x : x + 115] = Image.fromarray(crop).resize((115, 140), Image.Resampling.LANCZOS)
    return np.dstack([frame] * 3)


def walk(crop, seconds, start=40):
    return [scene((crop, start + step)) for step in range(int(seconds * FPS))]


def film(
    path, frames, *, fps=FPS, times=None, codec="libx264", options=None, muxer=None, sound=0, adjust=None
):
    """`times` are in seconds, `sound` is the length of a silent track, and `adjust` changes the stream."""
    tick = Fraction(1, 1000) if times is not None else 1 / Fraction(fps)
    usual = {"preset": "superfast", "crf": "16"} if codec == "libx264" else {"b": "4M"}
    with av.open(str(path), "w", container_options=muxer or {}) as container:
        video = container.add_stream(codec, fps, usual | (options or {}))
        encoder = video.codec_context
        encoder.height, encoder.width = frames[0].shape[:2]
        encoder.pix_fmt, encoder.time_base = "yuvj420p" if codec == "mjpeg" else "yuv420p", tick
        audio = container.add_stream("aac", 8000, layout="mono") if sound else None
        if adjust:
            adjust(video)
        for index, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            frame.pts, frame.time_base = index if times is None else round(times[index] / tick), tick
            container.mux(video.encode(frame))
        container.mux(video.encode(None))
        if audio:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * sound), np.float32), "fltp", "mono")
            silence.sample_rate, silence.pts = 8000, 0
            container.mux(audio.encode(silence) + audio.encode(None))
    return path


def played(path):
    """(seconds, RGB pixels) of each frame, as stored."""
    with av.open(str(path)) as container:
        return [(frame.time, frame.to_ndarray(format="rgb24")) for frame in container.decode(video=0)]


def cut_to(path, share):
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    return path
