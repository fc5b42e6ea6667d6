"""Turning any depth and colour mode into 8-bit grey or RGB."""

import numpy as np
from PIL import Image

from eigenfaces.errors import InputError

BACKGROUND = "white"
_DEEP_MODES = ("I", "F", "I;16", "I;16B", "I;16L", "I;16N")
# Sensors of 10 and 12 bits fill only the low end of a 16-bit number; read as 16 bits they would be black.
WHITE_LEVELS = (1, 255, 1023, 4095, 65535)
# Resampling and reconstruction leave floats a little past black and white.
_OVERSHOOT = 0.25
_PHOTOMETRIC_TAG = 262


def to_bytes(values: np.ndarray, name: str) -> np.ndarray:
    """Brightness as uint8. White is the lowest of 1 (floats only), 255, 1023, 4095 and 65535 that fits."""
    if values.dtype == np.uint8:
        return values
    if values.dtype == bool:
        return np.where(values, np.uint8(255), np.uint8(0))
    if values.dtype.kind not in "uif":
        raise InputError(f"{name}: pixels must be real numbers, not {values.dtype}")
    low, high = float(values.min()), float(values.max())
    if not np.isfinite([low, high]).all():
        raise InputError(f"{name}: holds NaN or infinite pixels")
    levels, slack = (WHITE_LEVELS, _OVERSHOOT) if values.dtype.kind == "f" else (WHITE_LEVELS[1:], 0)
    white = next((level for level in levels if high <= level * (1 + slack)), None)
    if white is None or low < -slack * white:
        raise InputError(f"{name}: pixels run from {low:g} to {high:g}; scale them to 0..1 or 0..255")
    scaled = np.multiply(values, 255 / white, dtype=np.float32)
    return np.rint(scaled, out=scaled).clip(0, 255, out=scaled).astype(np.uint8)


def flatten(image: Image.Image, mode: str, name: str) -> Image.Image:
    """The image in mode "L" or "RGB", with transparent pixels laid on BACKGROUND."""
    if image.mode in _DEEP_MODES:
        # Pillow's own conversion clips these to white.
        values = to_bytes(np.asarray(image), name)
        # Pillow inverts a TIFF whose zero is white only at 8 bits or fewer.
        zero_is_white = getattr(image, "tag_v2", {}).get(_PHOTOMETRIC_TAG) == 0
        image = Image.fromarray(255 - values if zero_is_white else values)
    elif image.mode == "LAB":
        image = image.getchannel("L")
    elif image.has_transparency_data:
        layer = image if image.mode in ("LA", "RGBA") else image.convert("RGBA")
        image = Image.new(mode, image.size, BACKGROUND)
        image.paste(layer.convert(mode), mask=layer.getchannel("A"))
    return image if image.mode == mode else image.convert(mode)
