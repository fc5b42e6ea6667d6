"""One picture of why a face got its answer."""

import textwrap
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.colors import CenteredNorm, LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure

from eigenfaces.recognition.explanation import Explanation
from eigenfaces.report.files import to_png
from eigenfaces.report.style import (
    BLUE,
    FAINT,
    INK,
    MUTED,
    ORANGE,
    OUTCOME_COLOURS,
    new_figure,
    outline,
    place,
    shortened,
    show,
    write,
)
from eigenfaces.wording import readable

# All in inches.
_WIDTH, _MARGIN, _GAP = 10.0, 0.35, 0.2
_HEADING, _PANEL, _NOTES, _ROW, _AXIS = 1.15, 2.0, 0.95, 0.56, 0.65

_FOR_AND_AGAINST = LinearSegmentedColormap.from_list("evidence", ["#f06a00", "#ffffff", "#0069e0"])


class _Captions(NamedTuple):
    crop: str
    reconstruction: str
    face_test: str


_ONE_SPACE = _Captions("its weights\nare compared", "from the eigenfaces", "face space")
_CAPTIONS = {
    "eigenfaces": _ONE_SPACE,
    "fisherfaces": _ONE_SPACE,
    "subspaces": _Captions(
        "its pixels\nare compared", "from the subspace\nof {name}", "the nearest subspace"
    ),
    "local": _Captions(
        "its local features\nare compared", "mean of {name}\n(only for the eye)", "a face's layout"
    ),
}


def plot_explanation(explanations: Explanation | Sequence[Explanation]) -> Figure:
    """For each face: the crop, its reconstruction, the residual, the regions and the nearest people."""
    explanations = [explanations] if isinstance(explanations, Explanation) else explanations
    tops = np.cumsum([0, *map(_height, explanations)])
    figure = new_figure(_WIDTH, tops[-1])
    for explanation, top in zip(explanations, tops, strict=False):
        if top:
            outline(figure, _MARGIN, top, _WIDTH - 2 * _MARGIN, 0, FAINT, 1)
        _heading(figure, explanation, top)
        _panels(figure, explanation, top + _HEADING)
        if explanation.neighbours:
            _neighbours(figure, explanation, top + _HEADING + _PANEL + _NOTES)
    return figure


def explanation_png(explanations: Explanation | Sequence[Explanation]) -> bytes:
    """`plot_explanation` as a PNG file. Safe to call from several threads."""
    return to_png(plot_explanation(explanations), "explanation")


def verdict(explanation: Explanation) -> str:
    """The answer in a few words."""
    match = explanation.match
    if match.outcome == "not_a_face":
        return "No face found" if explanation.crop is None else "Not a face"
    if match.outcome == "known":
        return f"Known: {match.name}"
    return "Unknown" if explanation.subject == match.nearest else f"Not {explanation.subject}"


def _height(explanation: Explanation) -> float:
    rows = max(2, len(explanation.neighbours))
    return _HEADING + _PANEL + (_NOTES + 0.55 + rows * _ROW + _AXIS if explanation.neighbours else 0.6)


def _heading(figure: Figure, explanation: Explanation, top: float) -> None:
    colour = OUTCOME_COLOURS[explanation.match.outcome]
    write(figure, _MARGIN, top + 0.25, shortened(verdict(explanation), 40), 18, color=colour, weight="bold")
    write(figure, _WIDTH - _MARGIN, top + 0.3, f"method: {explanation.method}", 9, color=MUTED, ha="right")
    reason = explanation.reason
    for neighbour in explanation.neighbours:
        reason = reason.replace(neighbour.name, shortened(neighbour.name, 32))
    write(figure, _MARGIN, top + 0.65, textwrap.fill(reason, 120), 10)


def _panels(figure: Figure, explanation: Explanation, top: float) -> None:
    box, crop, residual = explanation.match.box, explanation.crop, explanation.residual
    whole = box == [0, 0, *explanation.picture_size]
    count = 1 if crop is None else 4 if whole else 5
    width = (_WIDTH - 2 * _MARGIN + _GAP) / count - _GAP
    lefts = iter(_MARGIN + (width + _GAP) * np.arange(count))

    def panel(pixels: np.ndarray, title: str, note: str, **style: object) -> tuple[float, ...]:
        left = next(lefts)
        write(figure, left + width / 2, top + _PANEL + 0.08, title, 10.5, ha="center", weight="bold")
        write(figure, left + width / 2, top + _PANEL + 0.3, note, 8.5, ha="center", color=MUTED)
        return show(figure, pixels, left, top, width, _PANEL, FAINT, **style)

    if not whole:
        left, upper, wide, _ = panel(explanation.picture, "Picture", "")
        if box:
            x, y, across, down = np.multiply(box, wide / explanation.picture_size[0])
            outline(figure, left + x, upper + y, across, down, OUTCOME_COLOURS[explanation.match.outcome])
    if crop is None or residual is None or explanation.regions is None:
        return
    name = shortened(explanation.subject or "", 14)
    captions = _CAPTIONS[explanation.method]
    panel(crop, "Crop" if whole else "Aligned crop", captions.crop)
    panel(crop - residual, "Reconstruction", captions.reconstruction.format(name=name))
    typical = np.sqrt(np.mean(residual**2))
    panel(
        residual, "Residual", f"what that misses:\n{typical:.0f} grey levels, RMS", norm=Normalize(-100, 100)
    )
    if explanation.regions.max() > 0:
        note = f"for {name} in blue,\nagainst in orange"
    else:
        note = f"orange adds to the\ndistance from {name}"
    panel(tinted(crop, explanation.regions), "Regions", note)


def tinted(crop: np.ndarray, regions: np.ndarray) -> np.ndarray:
    """A pale crop, coloured by the evidence (h, w, 3)."""
    smooth = _blurred(regions)
    colours = _FOR_AND_AGAINST(CenteredNorm(halfrange=np.quantile(np.abs(smooth), 0.99) or 1)(smooth))
    return colours[..., :3] * (0.5 + 0.5 * crop[..., None] / 255)


def _blurred(values: np.ndarray) -> np.ndarray:
    """Single pixels' parts are too noisy to read as regions."""

    def kernel(size: int) -> np.ndarray:
        weights = np.exp(
            -0.5 * ((np.arange(size) - np.arange(size)[:, None]) / (min(values.shape) / 45)) ** 2
        )
        return weights / weights.sum(axis=1, keepdims=True)

    return kernel(values.shape[0]) @ values @ kernel(values.shape[1]).T


def _neighbours(figure: Figure, explanation: Explanation, top: float) -> None:
    neighbours, match = explanation.neighbours, explanation.match
    has_test = explanation.residual_limit is not None
    left, rows = 2.75, max(2, len(neighbours))
    width = (7.4 if has_test else _WIDTH - _MARGIN) - left
    is_face = match.outcome != "not_a_face"
    write(figure, _MARGIN, top, "Who is nearest?" + ("" if is_face else "  (not used)"), 10.5, weight="bold")
    top += 0.55
    axes = place(figure, left, top, width, rows * _ROW)
    scores, thresholds = np.array([(each.score, each.threshold) for each in neighbours]).T
    low, high = min(scores.min(), thresholds.min()), max(scores.max(), thresholds.max())
    pad = 0.17 * (high - low or abs(high) or 1)
    axes.set(xlim=(low - pad, high + pad), ylim=(rows - 0.5, -0.5), yticks=[])
    axes.set_xlabel("score: higher is closer")
    axes.locator_params(axis="x", nbins=6)
    axes.spines["left"].set_visible(False)
    edges, steps = [*(np.arange(len(neighbours)) - 0.5), rows - 0.5], [*thresholds, thresholds[-1]]
    axes.fill_betweenx(edges, steps, high + pad, step="post", color=BLUE, alpha=0.08, linewidth=0)
    axes.plot(steps, edges, drawstyle="steps-pre", color=INK, linewidth=1.2, linestyle="--")
    axes.text(thresholds[0], -0.58, f"threshold {readable(thresholds[0])}", ha="center", size=9, color=INK)
    for row, neighbour in enumerate(neighbours):
        is_subject = neighbour.name == explanation.subject and is_face
        colour = OUTCOME_COLOURS[match.outcome] if is_subject else MUTED
        show(figure, neighbour.crop, _MARGIN, top + row * _ROW + 0.02, _ROW, _ROW - 0.04)
        middle, name = top + (row + 0.5) * _ROW, shortened(neighbour.name, 20)
        write(figure, _MARGIN + _ROW + 0.08, middle, name, va="center", color=colour if is_subject else INK)
        axes.axhline(row, color=FAINT, linewidth=0.8, zorder=0)
        axes.plot(neighbour.score, row, "o", color=colour, markersize=9)
        # On the side away from the threshold's line.
        side = 1 if neighbour.score >= neighbour.threshold else -1
        axes.annotate(
            readable(neighbour.score),
            (neighbour.score, row),
            (5 * side, 6),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            size=9,
            color=colour,
        )
    if explanation.residual_limit is not None and match.residual is not None:
        space = _CAPTIONS[explanation.method].face_test
        _face_test(figure, match.residual, explanation.residual_limit, space, top, rows * _ROW)


def _face_test(figure: Figure, residual: float, limit: float, space: str, top: float, height: float) -> None:
    left, passed = 8.0, residual <= limit
    write(figure, left, top - 0.55, f"Face test: {'passed' if passed else 'failed'}", 10.5, weight="bold")
    axes = place(figure, left, top, _WIDTH - _MARGIN - left, height)
    axes.set(xlim=(0, 1), ylim=(0, 1.3 * max(residual, limit)), xticks=[], yticks=[])
    axes.set_xlabel(f"distance from\n{space}")
    axes.spines["left"].set_visible(False)
    colour = MUTED if passed else ORANGE
    bar = axes.bar(0.22, residual, 0.3, color=colour)
    axes.bar_label(bar, [readable(residual)], padding=4, size=9, color=colour, backgroundcolor="white")
    axes.axhline(limit, color=INK, linewidth=1.2, linestyle="--")
    axes.annotate(
        f"limit {readable(limit)}",
        (1, limit),
        (0, 4),
        textcoords="offset points",
        ha="right",
        size=9,
        color=INK,
    )
