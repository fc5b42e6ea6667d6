"""Pictures and pages that show what a gallery has learned and why it answers as it does."""

from eigenfaces.extras import require

require("plots", "drawing pictures and reports")

# ruff: noqa: E402
from eigenfaces.report.charts import plot_people, plot_scores, plot_spectrum
from eigenfaces.report.evaluation import write_evaluation_report
from eigenfaces.report.evaluation_figures import plot_ranks, plot_result_scores, plot_roc, plot_sweep
from eigenfaces.report.explanation_figure import explanation_png, plot_explanation
from eigenfaces.report.face_figures import (
    plot_eigenfaces,
    plot_fisherfaces,
    plot_reconstructions,
    plot_subspaces,
)
from eigenfaces.report.gallery_page import write_report
from eigenfaces.report.overview import Overview

__all__ = [
    "Overview",
    "explanation_png",
    "plot_eigenfaces",
    "plot_explanation",
    "plot_fisherfaces",
    "plot_people",
    "plot_ranks",
    "plot_reconstructions",
    "plot_result_scores",
    "plot_roc",
    "plot_scores",
    "plot_spectrum",
    "plot_subspaces",
    "plot_sweep",
    "write_evaluation_report",
    "write_report",
]
