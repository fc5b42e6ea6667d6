"""The demo's picture: the mean face, the eigenfaces and the answers."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from eigenfaces.face_space import FaceSpace
from eigenfaces.report.demo import CREDIT, ENROLLED_EACH, Demo, Question
from eigenfaces.report.face_figures import eigenface_tiles
from eigenfaces.report.style import FAINT, INK, MUTED, OUTCOME_COLOURS, new_figure, show, write

# In inches; at 100 dots each, a crop keeps its own 92 x 112 pixels.
_COLUMNS, _WIDE, _HIGH, _GAP, _MARGIN, _ROW = 9, 0.92, 1.12, 0.1, 0.25, 1.85


def plot_demo(demo: Demo) -> Figure:
    """The first people of each kind, each with their first picture, whatever the answer was."""
    figure = new_figure(2 * _MARGIN + _COLUMNS * (_WIDE + _GAP) - _GAP, 4 * _ROW + 0.4)

    def heading(row: int, title: str, note: str, column: int = 0) -> None:
        left, top = _MARGIN + column * (_WIDE + _GAP), 0.32 + row * _ROW
        text = write(figure, left, top, title, 11, weight="bold", va="baseline")
        write(figure, left + text.get_window_extent().width / figure.dpi + 0.15, top, note, va="baseline")

    def tile(row: int, column: int, pixels: np.ndarray, caption: str, colour: str | None = None) -> None:
        left, top = _MARGIN + column * (_WIDE + _GAP), 0.45 + row * _ROW
        show(figure, pixels, left, top, _WIDE, _HIGH, colour or FAINT)
        style = {"color": colour, "weight": "bold"} if colour else {"color": INK}
        write(figure, left + _WIDE / 2, top + _HIGH + 0.19, caption, 9.5, ha="center", va="baseline", **style)

    def answers(row: int, questions: Sequence[Question], first_column: int = 0) -> None:
        for column, (_, truth, crop, match) in enumerate(questions, first_column):
            caption = match.name or match.outcome.replace("_", " ")
            wrong = " ✗" if match.name not in (None, truth) else ""
            tile(row, column, crop, caption + wrong, OUTCOME_COLOURS[match.outcome])

    crops = np.concatenate(list(demo.enrolled.values()))
    heading(
        0,
        "Mean face and eigenfaces",
        f"of the {len(crops)} enrolled pictures, with their share of the variance",
    )
    for column, each in enumerate(eigenface_tiles(FaceSpace.fit(crops, _COLUMNS - 1), _COLUMNS - 1)):
        tile(0, column, *each)
    heading(1, "Enrolled", f"{len(demo.enrolled)} people, from {ENROLLED_EACH} pictures each")
    for column, (name, own) in enumerate(list(demo.enrolled.items())[:_COLUMNS]):
        tile(1, column, own[0], name)
    unseen, strangers, _ = demo.tallies()
    heading(2, "Unseen pictures of them", unseen)
    answers(2, _first_of_each(demo.unseen)[:_COLUMNS])
    room = _COLUMNS - len(demo.not_faces)
    heading(3, "Strangers", strangers)
    answers(3, _first_of_each(demo.strangers)[:room])
    heading(3, "Not faces", "", room)
    answers(3, demo.not_faces, room)
    footnote = f"Answers by {demo.method}, the default method for aligned crops.  {CREDIT}."
    write(figure, _MARGIN, 4 * _ROW + 0.13, footnote, 8, color=MUTED)
    return figure


def _first_of_each(questions: Sequence[Question]) -> list[Question]:
    first: dict[str, Question] = {}
    for question in questions:
        first.setdefault(question.truth, question)
    return list(first.values())
