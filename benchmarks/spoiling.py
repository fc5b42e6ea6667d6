"""Ways to spoil a photo, for the benchmarks and for the tool that measures strangers.

Lengths are in pixels of a 112-pixel face crop, in which the eyes are 35 apart, whatever the photo's size.
"""

from collections.abc import Callable
from io import BytesIO
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw

from eigenfaces.imaging import portrait
from eigenfaces.imaging.align import apply, similarity

_TEMPLATE = portrait.LANDMARKS - (portrait.SIDE - 112) / 2


class Spoiler(NamedTuple):
    """One way to spoil every picture alike."""

    kind: str  # a key of `KINDS`
    strength: float = 1.0
    style: int = 0  # seeds the details: a blur's shape, a streak's angle, a mask's cut and colour

    def __call__(self, rgb: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
        """Spoil an RGB picture whose face has these landmarks (5, 2)."""
        placement = similarity(_TEMPLATE, landmarks)
        return KINDS[self.kind](rgb, placement, self.strength, np.random.default_rng(self.style))


def _unit(placement: np.ndarray) -> float:
    """The picture's pixels to one of the crop's."""
    return float(np.hypot(*placement[:, 0]))


def _blur(rgb, placement, sigma, style):
    sigma *= _unit(placement)
    if style.random() < 0.7:
        return cv2.GaussianBlur(rgb, (0, 0), sigma)
    return cv2.blur(rgb, (max(2, round(3.46 * sigma)),) * 2)


def _motion(rgb, placement, length, style):
    reach = max(1, round(length * _unit(placement) / 2))
    angle = style.choice([0, 0, 90, style.uniform(0, 180)]) * np.pi / 180
    end = np.rint(reach * np.array([np.cos(angle), np.sin(angle)])).astype(int)
    streak = cv2.line(np.zeros((2 * reach + 1,) * 2), (reach - end).tolist(), (reach + end).tolist(), 1.0)
    return cv2.filter2D(rgb, -1, streak / streak.sum())


def _tiny(rgb, placement, side, style):
    """Reduced until the crop would be `side` pixels across."""
    scale = min(1, side / 112 / _unit(placement))
    small = cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return _compressed(small, placement, style.uniform(75, 95), style)


def _zoom(rgb, placement, side, style):
    """As `_tiny`, then enlarged again."""
    how = style.choice([cv2.INTER_LINEAR, cv2.INTER_CUBIC, cv2.INTER_CUBIC, cv2.INTER_LANCZOS4])
    return cv2.resize(_tiny(rgb, placement, side, style), rgb.shape[1::-1], interpolation=int(how))


def _blocks(rgb, placement, side, style):
    return cv2.resize(_tiny(rgb, placement, side, style), rgb.shape[1::-1], interpolation=cv2.INTER_NEAREST)


def _noise(rgb, placement, sigma, style):
    # Seeded by the picture: the same noise on every picture would be a pattern that they share.
    grain = np.random.default_rng(int(rgb.sum())).standard_normal(
        (*rgb.shape[:2], style.choice([1, 3, 3])), np.float32
    )
    return np.clip(rgb + sigma * grain, 0, 255).astype(np.uint8)


def _exposure(rgb, placement, gain, style):
    exposed = _noise(np.clip(rgb * np.float32(gain), 0, 255), placement, style.choice([0, 1, 3]), style)
    return _compressed(exposed, placement, style.uniform(75, 95), style)


def _grey(rgb, placement, strength, style):
    return np.array(Image.fromarray(rgb).convert("L").convert("RGB"))


def _compressed(rgb, placement, quality, style):
    file = BytesIO()
    Image.fromarray(rgb).save(file, "JPEG", quality=round(quality))
    return np.array(Image.open(file))


def _sunglasses(rgb, placement, size, style):
    across, down = size * style.uniform(13, 18), size * style.uniform(8, 13)
    squareness, shade = style.choice([1, 1, 0.6, 0.1]), (int(style.uniform(0, 30)),) * 3
    turns = np.linspace(0, 2 * np.pi, 40)
    circle = np.column_stack([np.cos(turns), np.sin(turns)])
    lens = np.sign(circle) * np.abs(circle) ** squareness * [across, down]
    arm = style.choice([0, 20])
    bar = [[38 - arm, 48], [74 + arm, 48], [74 + arm, 51], [38 - arm, 51]]
    return _drawn(rgb, placement, [_TEMPLATE[0] + lens, _TEMPLATE[1] + lens, np.array(bar)], shade)


def _mask(rgb, placement, size, style):
    top, peak, half = 112 - size * style.uniform(42, 48), style.uniform(0, 9), style.uniform(34, 44)
    chin, taper = style.uniform(110, 122), style.choice([0, 8, 18])
    right = np.array([[0, top - peak], [half, top], [half - taper / 3, 95], [half - taper, chin]])
    colour = [(150, 195, 230), (235, 235, 235), (25, 25, 25), (110, 160, 200)][style.integers(4)]
    outline = np.vstack([right, right[::-1] * [-1, 1]]) + np.array([56, 0])
    return _drawn(rgb, placement, [outline], colour)


def _drawn(rgb, placement, outlines, colour):
    image = Image.fromarray(rgb)
    for outline in outlines:
        ImageDraw.Draw(image).polygon(apply(placement, outline).ravel().tolist(), fill=colour)
    return np.array(image)


KINDS: dict[str, Callable[[np.ndarray, np.ndarray, float, np.random.Generator], np.ndarray]] = {
    "clean": lambda rgb, *_: rgb,
    "blur": _blur,
    "motion": _motion,
    "tiny": _tiny,
    "zoom": _zoom,
    "blocks": _blocks,
    "noise": _noise,
    "exposure": _exposure,
    "grey": _grey,
    "compressed": _compressed,
    "sunglasses": _sunglasses,
    "mask": _mask,
}
