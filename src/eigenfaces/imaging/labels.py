"""Placing labels beside their boxes so that they hide no face and no other label."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eigenfaces.imaging.fonts import font_for

SMALLEST_TEXT = 11


class Label(NamedTuple):
    """Text of `size` pixels on a rectangle (x, y, width, height)."""

    text: str
    size: int
    rectangle: tuple[int, int, int, int]


def fitted(text: str, size: int, room: int) -> Label:
    """A label at the origin that is no wider than `room`: smaller if need be, and then cut short."""
    size = max(SMALLEST_TEXT, min(size, int(size * room / (font_for(text, size).getlength(text) + size))))
    while len(text) > 4 and _width(text, size) > room:
        text = text.removesuffix("...")[:-1] + "..."
    return Label(text, size, (0, 0, _width(text, size), round(size * 1.4)))


def lay_out(
    boxes: Sequence[Sequence[int]], texts: Sequence[str], canvas: tuple[int, int], may_shorten: bool
) -> list[Label]:
    """A label for each box. If `may_shorten`, a numbered text that finds no room is cut to its number."""
    shortest = [(_number(text) or text) if may_shorten else text for text in texts]
    # The first rows are the faces, and the rest are their labels as they are placed.
    taken = np.zeros((2 * len(boxes), 4))
    taken[: len(boxes)] = np.reshape(boxes, (-1, 4))
    labels = []
    for index, text in enumerate(shortest):
        labels.append(_best_place(text, boxes[index], canvas, np.delete(taken, index, axis=0))[0])
        taken[len(boxes) + index] = labels[index].rectangle if text else 0
    for index, text in enumerate(texts):
        if text != shortest[index]:
            others = np.delete(taken, [index, len(boxes) + index], axis=0)
            label, hidden = _best_place(text, boxes[index], canvas, others)
            if not hidden:
                labels[index], taken[len(boxes) + index] = label, label.rectangle
    return labels


def _best_place(
    text: str, box: Sequence[int], canvas: tuple[int, int], taken: np.ndarray
) -> tuple[Label, float]:
    """The label that hides least of the `taken` rectangles (n, 4), and the area that it hides."""
    x, y, width, height = box
    usual = min(max(width / 6, min(max(canvas) / 70, width / 2.5)), max(canvas) / 22)
    choices = []
    for size in (usual, 0.75 * usual):
        label = fitted(text, round(size), canvas[0])
        across, down = label.rectangle[2:]
        tops = [top for top in (y + height, y - down) if 0 <= top <= canvas[1] - down]
        for top in tops or [max(0, min(y + height, canvas[1]) - down)]:
            for left in (x, x + (width - across) // 2, x + width - across):
                rectangle = max(0, min(left, canvas[0] - across)), top, across, down
                choices.append((label._replace(rectangle=rectangle), _area_shared(rectangle, taken)))
    return min(choices, key=lambda choice: choice[1])


def _area_shared(rectangle: tuple[int, int, int, int], others: np.ndarray) -> float:
    low = np.maximum(others[:, :2], rectangle[:2])
    high = np.minimum(others[:, :2] + others[:, 2:], np.add(rectangle[:2], rectangle[2:]))
    return float(np.maximum(high - low, 0).prod(axis=1).sum())


def _number(text: str) -> str:
    first = text.partition(" ")[0]
    return first if first.isdecimal() else ""


def _width(text: str, size: int) -> int:
    return math.ceil(font_for(text, size).getlength(text)) + 2 * (size // 3)
