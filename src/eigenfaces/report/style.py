"""What all figures share. Nothing here touches pyplot or matplotlib's global settings."""

import unicodedata
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.image import BboxImage
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from matplotlib.transforms import Bbox, TransformedBbox

from eigenfaces.imaging.fonts import font_for
from eigenfaces.report.files import to_png

Box = tuple[float, float, float, float]

# In inches. Text on a chart this narrow can still be read on a phone.
CHART_WIDTH = 4.8

INK, MUTED, FAINT = "#1c2430", "#5f6670", "#d9dde3"
# Blue and orange stay apart for colour-blind readers.
BLUE, ORANGE = "#0b6bcb", "#c2500a"
SERIES = (BLUE, ORANGE, "#11875d", "#8a4fbf", "#b8860b", "#d1377f", "#1596a8", "#444c57")
OUTCOME_COLOURS = {"known": BLUE, "unknown": ORANGE, "not_a_face": MUTED}


class _ShownFigure(Figure):
    def _repr_png_(self) -> bytes:
        # A notebook draws a plain Figure only once pyplot has been set up.
        return to_png(self)


def new_figure(width: float, height: float) -> Figure:
    """A blank figure, in inches. Everything is placed by hand: a layout engine would double the time."""
    figure = _ShownFigure((width, height), dpi=100, facecolor="white")
    figure.set_layout_engine("none")
    return figure


def place(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    """Axes for a chart, in inches from the figure's top left corner."""
    axes = figure.add_axes(_bounds(figure, left, top, width, height))
    axes.set_facecolor("white")
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(MUTED)
    axes.tick_params(colors=MUTED, labelsize=9)
    for label in (axes.xaxis.label, axes.yaxis.label):
        label.set(color=INK, fontsize=10)
    return axes


def chart(across: str, up: str, height: float = 3.5, right: float = 0.15) -> tuple[Figure, Axes]:
    """A figure with one pair of labelled axes, and room for a legend above them."""
    figure = new_figure(CHART_WIDTH, height)
    axes = place(figure, 0.7, 0.45, CHART_WIDTH - 0.7 - right, height - 1.0)
    axes.set(xlabel=across, ylabel=up)
    return figure, axes


def legend(axes: Axes, **style: Any) -> None:
    above: dict[str, Any] = {
        "loc": "lower left",
        "bbox_to_anchor": (-0.14, 1.02),
        "ncols": 3,
        "columnspacing": 1.2,
    }
    axes.legend(frameon=False, fontsize=9, labelcolor=INK, handlelength=1.4, **(above | style))


def nothing_to_plot(reason: str) -> Figure:
    figure = new_figure(CHART_WIDTH, 0.8)
    write(figure, CHART_WIDTH / 2, 0.4, reason, ha="center", va="center", color=MUTED)
    return figure


def write(figure: Figure, left: float, top: float, text: str, size: float = 10, **style: Any) -> Text:
    """Text at so many inches from the figure's top left corner."""
    across, down = figure.get_size_inches()
    style = {"color": INK, "va": "top", **style}
    return figure.text(left / across, 1 - top / down, **_literal(text, size), **style)


def _literal(text: str, size: float) -> dict[str, Any]:
    """Arguments that make matplotlib draw any text as it is: no formulas, in a font that has its letters."""
    font = FontProperties(family="DejaVu Sans", size=size)
    if not text.isascii():
        if _lacking(text, font) and isinstance(path := getattr(font_for(text, 12), "path", None), str):
            font.set_file(path)
        text = text.translate({ord(character): "?" for character in _lacking(text, font)})
    text = "".join(" " if each != "\n" and unicodedata.category(each) == "Cc" else each for each in text)
    return {"s": text, "fontproperties": font, "parse_math": False, "usetex": False}


def shortened(name: str, most: int) -> str:
    """Cut in the middle, since names of files and numbered people differ at their end."""
    return name if len(name) <= most else f"{name[: most - 1 - most // 3]}…{name[-(most // 3) :]}"


def show(
    figure: Figure,
    pixels: np.ndarray,
    left: float,
    top: float,
    width: float,
    height: float,
    frame: str = FAINT,
) -> Box:
    """A picture, as large as fits a box in inches. Grey levels run from 0 to 255.

    Returns where it lies: left, top, width and height.
    """
    scale = min(width / pixels.shape[1], height / pixels.shape[0])
    wide, high = pixels.shape[1] * scale, pixels.shape[0] * scale
    left, top = left + (width - wide) / 2, top + (height - high) / 2
    # Axes for each picture would cost ten times as much as the picture.
    box = TransformedBbox(Bbox.from_bounds(*_bounds(figure, left, top, wide, high)), figure.transFigure)
    image = BboxImage(box, origin="upper", interpolation="hanning", cmap="gray", norm=Normalize(0, 255))
    image.set_data(pixels)
    figure.add_artist(image)
    outline(figure, left, top, wide, high, frame, 0.6 if frame == FAINT else 2)
    return left, top, wide, high


def outline(
    figure: Figure, left: float, top: float, width: float, height: float, colour: str, weight: float = 2
) -> None:
    x, y, wide, high = _bounds(figure, left, top, width, height)
    figure.add_artist(Rectangle((x, y), wide, high, fill=False, edgecolor=colour, linewidth=weight))


def _bounds(figure: Figure, left: float, top: float, width: float, height: float) -> Box:
    across, down = figure.get_size_inches()
    return left / across, 1 - (top + height) / down, width / across, height / down


def _lacking(text: str, font: FontProperties) -> set[str]:
    face = get_font(findfont(font) if font.get_file() is None else str(font.get_file()))
    return {character for character in text if character != "\n" and not face.get_char_index(ord(character))}
