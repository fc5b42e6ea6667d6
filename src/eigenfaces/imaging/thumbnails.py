"""Small copies of pictures, and pictures inside a page or a reply."""

from binascii import b2a_base64
from io import BytesIO

import numpy as np
from PIL import Image

from eigenfaces.imaging.decode import load_picture, resize


def size_within(size: tuple[int, ...], side: int) -> tuple[int, int]:
    """The (width, height) in the same proportions, reduced if either is longer than `side`."""
    scale = min(1, side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def thumbnail(image: np.ndarray, side: int) -> np.ndarray:
    """uint8 (h, w) or (h, w, 3), reduced if it is longer than `side`."""
    return resize(image, size_within(image.shape[1::-1], side))


def warped_map(values: np.ndarray, size: tuple[int, int], to_source: np.ndarray) -> np.ndarray:
    """Numbers (h, w) resampled to `size` (width, height). `to_source` (2, 3) takes new places to old."""
    image = Image.fromarray(values.astype(np.float32))
    return np.asarray(image.transform(size, Image.Transform.AFFINE, to_source.ravel().tolist()))


def small_jpeg(image: np.ndarray, side: int, most_bytes: int) -> bytes:
    """A grey or RGB picture, reduced to `side`, at the best of a few qualities that fits."""
    small = Image.fromarray(image).resize(size_within(image.shape[1::-1], side), Image.Resampling.HAMMING)
    for quality in (75, 62, 48, 30, 15, 5):
        small.save(file := BytesIO(), "JPEG", quality=quality, optimize=True)
        if file.tell() <= most_bytes:
            break
    return file.getvalue()


def read_jpeg(file: bytes) -> np.ndarray:
    """What `small_jpeg` wrote: uint8 (h, w) or (h, w, 3)."""
    picture = load_picture(file, "a stored thumbnail")
    with Image.open(BytesIO(file)) as image:
        return picture.grey if image.mode == "L" else picture.rgb()


def data_url(content: bytes, media_type: str = "image/png") -> str:
    """A picture's file as a `data:` URL, which no cache keeps and no other site can embed."""
    return f"data:{media_type};base64,{b2a_base64(content, newline=False).decode()}"
