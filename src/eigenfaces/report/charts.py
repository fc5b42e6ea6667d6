"""A gallery's charts: its spectrum, its people in face space, and its scores against the threshold."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter, PercentFormatter

from eigenfaces.gallery import Gallery
from eigenfaces.report.overview import Overview, Source, Spectrum, space_of
from eigenfaces.report.style import (
    BLUE,
    CHART_WIDTH,
    FAINT,
    INK,
    MUTED,
    ORANGE,
    SERIES,
    chart,
    legend,
    new_figure,
    nothing_to_plot,
    place,
    shortened,
    show,
    write,
)
from eigenfaces.sampling import spaced
from eigenfaces.wording import readable

_MARKERS = "os^DvPXp"


def plot_spectrum(source: Source) -> Figure:
    """The eigenvalues and their running share of the variance, with the chosen k."""
    spectrum = (
        Overview.of(source).spectrum
        if isinstance(source, Gallery | Overview)
        else Spectrum.of(space_of(source).eigenspace)
    )
    values, kept = spectrum.eigenvalues, spectrum.kept
    if not kept:
        return nothing_to_plot("No spectrum yet: it takes two different pictures.")
    figure = new_figure(CHART_WIDTH, 4.3)
    upper, lower = (place(figure, 0.75, top, CHART_WIDTH - 0.9, 1.6) for top in (0.35, 2.15))
    numbers = np.arange(1, len(values) + 1)
    marker = "o" if len(values) <= 30 else ""
    for axes, series in ((upper, values), (lower, values.cumsum() / spectrum.total_variance)):
        axes.plot(
            numbers[kept - 1 :], series[kept - 1 :], color=MUTED, alpha=0.5, marker=marker, markersize=4
        )
        axes.plot(numbers[:kept], series[:kept], color=BLUE, linewidth=2, marker=marker, markersize=4)
        axes.axvline(kept, color=INK, linewidth=1.2, linestyle="--")
        axes.set_xlim(0, 1.03 * len(values) + 0.5)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
        axes.grid(axis="y", color=FAINT, linewidth=0.6)
    # Whole decades, so that there are always two labelled ticks.
    decades = np.floor(np.log10(values[-1])), np.floor(np.log10(values[0])) + 1
    upper.set(yscale="log", ylim=10.0 ** np.array(decades), ylabel="eigenvalue")
    upper.yaxis.set_major_formatter(lambda value, _: _power_of_ten(value))
    upper.minorticks_off()
    upper.xaxis.set_major_formatter(NullFormatter())
    lower.set(ylim=(0, 1.05), xlabel="component", ylabel="variance so far")
    lower.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    title = f"k = {kept} keeps {spectrum.kept_share:.1%} of the variance"
    write(figure, 0.75, 0.08, title, weight="bold")
    return figure


def plot_people(source: Gallery | Overview) -> Figure:
    """Each picture as a point along the two leading directions. Up to eight people are picked out."""
    overview = Overview.of(source)
    positions = overview.positions
    names = [overview.most_pictured[at] for at in spaced(min(len(positions), 40), len(SERIES))]
    figure = new_figure(CHART_WIDTH, 4.0 + 0.75 * -(-len(names) // 4))
    axes = place(figure, 0.35, 0.1, CHART_WIDTH - 0.45, 3.5)
    axes.set(xlabel=f"{overview.direction} 1", ylabel=f"{overview.direction} 2", xticks=[], yticks=[])
    axes.set_aspect("equal", adjustable="datalim")
    for line in (axes.axhline, axes.axvline):
        line(0, color=FAINT, linewidth=0.8, zorder=0)
    if others := [points for name, points in positions.items() if name not in names]:
        across, up = np.concatenate(others).T
        axes.scatter(across, up, s=9, color=MUTED, alpha=0.3, linewidths=0)
    for at, (name, colour, marker) in enumerate(zip(names, SERIES, _MARKERS, strict=False)):
        points = positions[name]
        centre = points.mean(axis=0)
        if len(points) <= 20:
            spokes = np.stack([points, np.broadcast_to(centre, points.shape)], axis=1).reshape(-1, 2)
            axes.plot(*spokes.T, color=colour, linewidth=0.7, alpha=0.5)
        axes.scatter(
            points[:, 0],
            points[:, 1],
            s=30 if len(points) <= 20 else 12,
            color=colour,
            marker=marker,
            linewidths=0,
        )
        left, top = 0.1 + at % 4 * 1.17, 3.98 + at // 4 * 0.75
        show(figure, overview.portraits[name], left + 0.32, top, 0.5, 0.48, colour)
        key = (left + 0.2) / CHART_WIDTH, 1 - (top + 0.24) / figure.get_figheight()
        axes.plot(*key, marker, color=colour, transform=figure.transFigure, clip_on=False)
        write(figure, left + 0.57, top + 0.53, shortened(name, 13), 8.5, ha="center")
    return figure


def plot_scores(source: Gallery | Overview) -> Figure:
    """What held-out pictures of enrolled people and of strangers scored, with the threshold."""
    overview = Overview.of(source)
    figure, axes = chart("score: higher is closer", "share of pictures")
    scores = dict(zip(("enrolled people", "strangers"), overview.held_out_scores, strict=True))
    draw_scores(axes, scores, overview.snapshot.thresholds())
    return figure


def draw_scores(axes: Axes, scores: dict[str, np.ndarray], thresholds: np.ndarray) -> None:
    """Histograms of the genuine scores and of the others, in that order, and the range of the thresholds."""
    finite = {label: values[np.isfinite(values)] for label, values in scores.items()}
    thresholds = thresholds[np.isfinite(thresholds)]
    bins = int(np.clip(2.5 * np.sqrt(sum(map(len, finite.values()))), 10, 40))
    edges = np.histogram_bin_edges(np.concatenate([thresholds, *finite.values()]), bins)
    for (label, values), colour in zip(finite.items(), (BLUE, ORANGE), strict=True):
        if len(values):
            shares = np.histogram(values, edges)[0] / len(values)
            axes.stairs(shares, edges, fill=True, color=colour, alpha=0.45, label=label)
            axes.stairs(shares, edges, color=colour, linewidth=1.2)
    if len(thresholds):
        middle = float(np.median(thresholds))
        axes.axvspan(thresholds.min(), thresholds.max(), color=INK, alpha=0.1, linewidth=0)
        axes.axvline(middle, color=INK, linewidth=1.4, linestyle="--", label=f"threshold {readable(middle)}")
    if not any(map(len, finite.values())):
        axes.set(xlim=(edges[0], edges[-1]), ylim=(0, 1))
        axes.text(0.03, 0.5, "no scores to show", transform=axes.transAxes, color=MUTED, size=9)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.locator_params(axis="x", nbins=6)
    if axes.get_legend_handles_labels()[0]:
        legend(axes)


def _power_of_ten(value: float) -> str:
    # Matplotlib's own labels would load its formula parser, which takes longer than the whole chart.
    return "10" + str(round(np.log10(value))).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
