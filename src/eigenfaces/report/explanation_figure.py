"""One picture of why a face got its answer."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from eigenfaces.recognition.explanation import Explanation
from eigenfaces.recognition.panels import Panel, panels
from eigenfaces.recognition.settings import Settings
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
_HEADING, _PANEL, _NOTES, _SUBHEADING, _ROW, _AXIS = 1.35, 1.9, 1.0, 0.75, 0.56, 0.65


def plot_explanation(explanations: Explanation | Sequence[Explanation]) -> Figure:
    """For each face: what was compared, the regions that the score rests on, and the nearest people."""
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


def _height(explanation: Explanation) -> float:
    rows = max(2, len(explanation.neighbours))
    return _HEADING + _PANEL + (_NOTES + _SUBHEADING + rows * _ROW + _AXIS if explanation.neighbours else 0.6)


def _heading(figure: Figure, explanation: Explanation, top: float) -> None:
    colour = OUTCOME_COLOURS[explanation.match.outcome]
    write(figure, _MARGIN, top + 0.25, shortened(explanation.verdict, 40), 18, color=colour, weight="bold")
    method = Settings(explanation.method, explanation.features).title
    write(figure, _WIDTH - _MARGIN, top + 0.3, f"method: {method}", 9, color=MUTED, ha="right")
    write(figure, _MARGIN, top + 0.65, _wrapped(explanation.reason, explanation, 32, 122), 10)


def _wrapped(text: str, explanation: Explanation, longest_name: int, width: int) -> str:
    for neighbour in explanation.neighbours:
        text = text.replace(neighbour.name, shortened(neighbour.name, longest_name))
    return textwrap.fill(text, width, break_on_hyphens=False)


def _panels(figure: Figure, explanation: Explanation, top: float) -> None:
    box, shown = explanation.match.box, panels(explanation)
    if explanation.picture is not None and box != [0, 0, *explanation.picture_size]:
        shown.insert(0, Panel("picture", "Picture", "", explanation.picture))
    shown = shown[:5]
    width = (_WIDTH - 2 * _MARGIN + _GAP) / max(1, len(shown)) - _GAP
    for at, (kind, title, note, pixels) in enumerate(shown):
        middle = _MARGIN + (width + _GAP) * at + width / 2
        write(figure, middle, top + _PANEL + 0.08, title, 10, ha="center", weight="bold")
        write(
            figure,
            middle,
            top + _PANEL + 0.3,
            _wrapped(note, explanation, 20, 26),
            8.5,
            ha="center",
            color=MUTED,
        )
        left, upper, wide, _ = show(figure, pixels, middle - width / 2, top, width, _PANEL)
        if kind == "picture" and box:
            x, y, across, down = np.multiply(box, wide / explanation.picture_size[0])
            outline(figure, left + x, upper + y, across, down, OUTCOME_COLOURS[explanation.match.outcome])


def _neighbours(figure: Figure, explanation: Explanation, top: float) -> None:
    neighbours, match = explanation.neighbours, explanation.match
    has_test = explanation.residual_limit is not None
    left, rows = 2.75, max(2, len(neighbours))
    width = (7.4 if has_test else _WIDTH - _MARGIN) - left
    is_face = match.outcome != "not_a_face"
    write(figure, _MARGIN, top, "Who is nearest?" + ("" if is_face else "  (not used)"), 10.5, weight="bold")
    write(
        figure,
        _MARGIN,
        top + 0.24,
        _wrapped(explanation.score_meaning, explanation, 20, 140),
        8.5,
        color=MUTED,
    )
    top += _SUBHEADING
    axes = place(figure, left, top, width, rows * _ROW)
    scores, thresholds = np.array([(each.score, each.threshold) for each in neighbours]).T
    drawn = np.concatenate([scores, thresholds[np.isfinite(thresholds)]])
    low, high = drawn.min(), drawn.max()
    pad = 0.17 * (high - low or abs(high) or 1)
    axes.set(xlim=(low - pad, high + pad), ylim=(rows - 0.5, -0.5), yticks=[])
    axes.set_xlabel("score: higher is closer")
    axes.locator_params(axis="x", nbins=6)
    axes.spines["left"].set_visible(False)
    if np.isfinite(thresholds).all():
        edges, steps = [*(np.arange(len(neighbours)) - 0.5), rows - 0.5], [*thresholds, thresholds[-1]]
        axes.fill_betweenx(edges, steps, high + pad, step="post", color=BLUE, alpha=0.08, linewidth=0)
        axes.plot(steps, edges, drawstyle="steps-pre", color=INK, linewidth=1.2, linestyle="--")
        axes.text(
            thresholds[0], -0.58, f"threshold {readable(thresholds[0])}", ha="center", size=9, color=INK
        )
    for row, neighbour in enumerate(neighbours):
        is_subject = neighbour.name == explanation.subject and is_face
        colour = OUTCOME_COLOURS[match.outcome] if is_subject else MUTED
        show(figure, neighbour.seen, _MARGIN, top + row * _ROW + 0.02, _ROW, _ROW - 0.04)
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
        space = explanation.residual_from
        _face_test(figure, match.residual, explanation.residual_limit, space, top, rows * _ROW)


def _face_test(figure: Figure, residual: float, limit: float, space: str, top: float, height: float) -> None:
    left, passed = 8.0, residual <= limit
    write(
        figure, left, top - _SUBHEADING, f"Face test: {'passed' if passed else 'failed'}", 10.5, weight="bold"
    )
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
