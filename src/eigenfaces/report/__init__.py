"""Pictures and pages that show what a gallery has learned and why it answers as it does."""

from eigenfaces.extras import require

require("plots", "drawing pictures and reports")

from eigenfaces.report.explanation_figure import explanation_png, plot_explanation  # noqa: E402

__all__ = ["explanation_png", "plot_explanation"]
