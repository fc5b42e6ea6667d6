"""Small copies of pictures, and pictures inside a page or a reply."""

from binascii import b2a_base64

import numpy as np

from eigenfaces.imaging.decode import resize


def size_within(size: tuple[int, ...], side: int) -> tuple[int, int]:
    """The (width, height) in the same proportions, reduced if either is longer than `side`."""
    scale = min(1, side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def thumbnail(grey: np.ndarray, side: int) -> np.ndarray:
    """uint8 (h, w), reduced if it is longer than `side`."""
    return resize(grey, size_within(grey.shape[::-1], side))


def data_url(content: bytes, media_type: str = "image/png") -> str:
    """A picture's file as a `data:` URL, which no cache keeps and no other site can embed."""
    return f"data:{media_type};base64,{b2a_base64(content, newline=False).decode()}"
