"""Figures as files, signed so that a later result may replace them and nothing else."""

import threading
from io import BytesIO
from pathlib import Path

from matplotlib.figure import Figure

SIGNATURE = "Drawn by eigenfaces"
# Matplotlib shares its caches of fonts and text between figures.
_DRAWING = threading.Lock()


def to_png(figure: Figure, kind: str = "figure", dpi: int = 120) -> bytes:
    """A figure as a PNG file that `is_ours(kind)` recognises. Safe to call from several threads."""
    file = BytesIO()
    with _DRAWING:
        figure.savefig(
            file,
            format="png",
            dpi=dpi,
            facecolor="white",
            metadata={"Software": signature(kind)},
            pil_kwargs={"compress_level": 3},
        )
    return file.getvalue()


def is_report(path: Path) -> bool:
    return is_ours("report", path)


def signature(kind: str) -> str:
    return f"{SIGNATURE}: {kind}."


def is_ours(kind: str, path: Path) -> bool:
    """Whether the file is an earlier picture or page of this kind."""
    with path.open("rb") as file:
        return signature(kind).encode() in file.read(256)
