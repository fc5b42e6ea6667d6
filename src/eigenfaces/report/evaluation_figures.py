"""The curves of an evaluation."""

from dataclasses import replace
from itertools import cycle
from math import ceil, floor, log10
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from eigenfaces.evaluation.results import Evaluation, Result
from eigenfaces.report.charts import draw_scores
from eigenfaces.report.style import FAINT, SERIES, chart, legend, nothing_to_plot

_MOST_RANKS = 20


def plot_roc(evaluation: Evaluation) -> Figure:
    """Genuine against impostor comparisons accepted, as the threshold moves."""
    curves = [(result, result.roc) for result in best_of_each_method(evaluation) if result.roc]
    if not curves:
        return nothing_to_plot("No curve: it takes both genuine and impostor scores.")
    figure, axes = chart("impostor comparisons accepted", "genuine comparisons accepted", right=0.3)
    decades = min(5, max(2, ceil(log10(max(len(result.impostor) for result, _ in curves)))))
    for (result, roc), style in zip(curves, _styles(), strict=False):
        false_accepts = np.maximum(roc.false_accepts, 10.0**-decades / 2)
        axes.plot(false_accepts, roc.true_accepts, label=result.title, **style)
    ticks = 10.0 ** np.arange(-decades, 1)
    axes.set(xscale="log", xlim=(ticks[0], 1))
    axes.set_xticks(ticks, [f"{100 * tick:g}%" for tick in ticks])
    axes.minorticks_off()
    _finish(axes)
    return figure


def plot_ranks(evaluation: Evaluation) -> Figure:
    """The share of probes whose own person is among the first n candidates."""
    results = [result for result in best_of_each_method(evaluation) if len(result.ranks)]
    if not results:
        return nothing_to_plot("No ranks: pairs have no candidates.")
    figure, axes = chart("candidates", "own person among them")
    for result, style in zip(results, _styles(), strict=False):
        shares = result.ranks[:_MOST_RANKS]
        axes.plot(
            np.arange(1, len(shares) + 1), shares, marker="o", markersize=3, label=result.title, **style
        )
    axes.xaxis.set_major_locator(MaxNLocator(10, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    _finish(axes)
    return figure


def plot_sweep(evaluation: Evaluation) -> Figure:
    """The headline figure against the number of components or, if that was swept, of pictures a person.

    The band is its confidence interval or, over repeated splits, one standard deviation either way.
    """
    key, by_first = next(iter(evaluation.titles)), evaluation.results[0].first is not None
    figure, axes = chart(
        "pictures enrolled for each person" if by_first else "components", evaluation.titles[key]
    )
    curves: dict[str, list[tuple[float, ...]]] = {}
    for result in evaluation.results:
        title = replace(result, first=None).title if by_first else result.method_title
        estimate = result.figures[key]
        curves.setdefault(title, []).append(
            (result.first or result.components_used, estimate.value, *estimate.band)
        )
    for (title, points), style in zip(curves.items(), _styles(), strict=False):
        counts, values, lows, highs = np.array(sorted(points)).T
        axes.plot(counts, values, marker="o", markersize=4, label=title, **style)
        axes.fill_between(counts, lows, highs, color=style["color"], alpha=0.12, linewidth=0)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    _finish(axes)
    return figure


def plot_result_scores(result: Result) -> Figure:
    """The scores of pictures against their own person and against others, with the threshold."""
    figure, axes = chart("score: higher is closer", "share of comparisons", height=3.0)
    thresholds = np.array([trial.threshold for trial in result.trials if trial.threshold is not None])
    scores = {"same person": result.genuine, "other people": result.impostor}
    draw_scores(axes, scores, thresholds)
    return figure


def best_of_each_method(evaluation: Evaluation) -> list[Result]:
    """After a sweep, each method's result with the best headline figure."""
    key, best = next(iter(evaluation.titles)), dict[str, Result]()
    for result in evaluation.results:
        if result.figures[key].value >= best.setdefault(result.method_title, result).figures[key].value:
            best[result.method_title] = result
    return list(best.values())


def _styles() -> list[dict[str, Any]]:
    dashes = cycle(["-", (0, (4, 1)), (0, (1, 1)), (0, (4, 1, 1, 1))])
    return [{"color": colour, "linestyle": next(dashes), "linewidth": 1.8} for colour in SERIES]


def _finish(axes: Axes) -> None:
    lowest = min(0.9, floor(10 * max(0, axes.get_ylim()[0])) / 10)
    axes.set_ylim(lowest, 1 + 0.02 * (1 - lowest))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid(color=FAINT, linewidth=0.6)
    legend(axes, ncols=2, borderaxespad=0, borderpad=0.1, labelspacing=0.2)
