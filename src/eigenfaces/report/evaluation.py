"""The page that shows an evaluation: its figures, curves and worst mistakes."""

import os
from pathlib import Path, PurePath
from xml.etree.ElementTree import Element

from eigenfaces.evaluation.metrics import Estimate
from eigenfaces.evaluation.results import Evaluation, Result, Sample, Trial
from eigenfaces.outputs import write_output
from eigenfaces.report.evaluation_figures import (
    best_of_each_method,
    plot_ranks,
    plot_result_scores,
    plot_roc,
    plot_sweep,
)
from eigenfaces.report.files import is_report
from eigenfaces.report.page import Node, drawing, page, portrait, section, table, tag
from eigenfaces.wording import counted, told_apart

_MOST_MISTAKES = 12
_MOST_LISTED = 20


def write_evaluation_report(evaluation: Evaluation, path: str | os.PathLike[str]) -> Path:
    """Write one self-contained HTML file. It replaces an earlier report, and nothing else."""
    results = best_of_each_method(evaluation)
    parts = [_figures(evaluation), *_curves(evaluation), _scores(results), _mistakes(results)]
    content = page("Evaluation", f"{evaluation.protocol}.", [*parts, *_problems(evaluation)])
    return write_output(path, content, is_report)


def _figures(evaluation: Evaluation) -> Element:
    rate = evaluation.false_accept_rate
    aim = f"Thresholds aim at a false-accept rate of {100 * rate:.3g}%. " if rate else ""
    aim = "Thresholds aim at deciding most pairs rightly. " if _is_of_pairs(evaluation.results[0]) else aim
    words: list[Node] = [
        f"Pictures are used as {evaluation.framing}. {aim}"
        + (
            "Each figure is a mean over the repeated splits, with its standard deviation."
            if evaluation.is_repeated
            else "With each figure is its 95% confidence interval."
        ),
        *(tag("p", note, class_="aside") for note in evaluation.notes),
    ]
    rows = [
        [
            result.title,
            str(result.components_used),
            *(_cell(result.figures.get(key)) for key in evaluation.titles),
        ]
        for result in evaluation.results
    ]
    header = ["Method", "Components", *evaluation.titles.values()]
    return section("figures", "Figures", words, table("Figures", header, rows), wide=True)


def _cell(estimate: Estimate | None) -> Node:
    if estimate is None:
        return "–"
    interval = tag("small", f"{100 * estimate.low:.1f}–{100 * estimate.high:.1f}")
    spread = None if estimate.spread is None else tag("small", f"± {100 * estimate.spread:.1f}")
    return tag("span", f"{estimate.value:.1%} ", interval if spread is None else spread)


def _curves(evaluation: Evaluation) -> list[Element]:
    results, sections = evaluation.results, []
    if len(results) > len({result.method_title for result in results}):
        swept = "components" if results[0].first is None else "pictures enrolled"
        band = "one standard deviation either way" if evaluation.is_repeated else "its confidence interval"
        words = [
            f"How the first figure depends on the number of {swept}; the band is {band}.",
            "The rest of this page shows each method at its best number. Since these same probes chose it, "
            "that is a little better than new pictures would do.",
        ]
        figure = drawing(plot_sweep(evaluation), f"The first figure against the number of {swept}")
        sections.append(section("sweep", swept.capitalize(), words, figure))
    if any(result.roc for result in results):
        words = [
            "Each point of a curve is one threshold. Lowering it accepts more comparisons of a picture "
            "with its own person (up), and more with somebody else (right). The nearer a curve runs to the "
            "top left corner, the better."
        ]
        sections.append(section("roc", "ROC", words, drawing(plot_roc(evaluation), "ROC curves")))
    if any(len(result.ranks) > 1 for result in results):
        words = [
            "How often a probe's own person is among the first few candidates, with no threshold. "
            "The first point is the rank-1 rate."
        ]
        sections.append(section("ranks", "Ranks", words, drawing(plot_ranks(evaluation), "Rank curves")))
    return sections


def _scores(results: list[Result]) -> Element:
    words = [
        "Where the two overlap, no threshold avoids mistakes. Where the threshold differs by person or fold, "
        "a band shows its range.",
        ""
        if _is_of_pairs(results[0])
        else "A stranger is compared with everybody, so the threshold lies far out in the tail.",
    ]
    charts = [
        tag("div", tag("h3", each.title), drawing(plot_result_scores(each), f"The scores of {each.title}"))
        for each in results
    ]
    return section("scores", "Scores", words, tag("div", *charts, class_="charts"), wide=True)


def _mistakes(results: list[Result]) -> Element:
    words = [
        "On the left is the probe, and on the right an enrolled picture of the nearest person. Wrong names "
        "come first, then people who were refused, each by how far the score lay from the threshold."
    ]
    exhibits: list[Node] = []
    for result in results:
        mistakes = result.mistakes()
        count = f"{counted(len(mistakes), 'mistake')} in {counted(len(result.trials), 'answer')}"
        cards = map(_mistake, mistakes[:_MOST_MISTAKES])
        exhibits += [tag("h3", f"{result.title}: {count}"), tag("div", *cards, class_="mistakes")]
    return section("mistakes", "Worst mistakes", words, *exhibits, wide=True)


def _mistake(trial: Trial) -> Element:
    who = trial.probe.label or "A stranger"
    if trial.outcome == "known":
        aside = ", not enrolled," if trial.is_stranger and trial.probe.label else ""
        what = f"{who}{aside} named {trial.nearest}"
    elif trial.outcome == "unknown":
        what = f"{who} refused{'' if trial.is_nearest_right else f'; nearest is {trial.nearest}'}"
    else:
        what = f"{who}: {'no face found' if trial.nearest is None else 'taken for no face'}"
    scores = None
    if trial.score is not None and trial.threshold is not None:
        scores = tag(
            "span", "score\u00a0{}, threshold\u00a0{}".format(*told_apart(trial.score, trial.threshold))
        )
    caption = tag(
        "figcaption",
        tag("strong", what, class_="wrong" if trial.outcome == "known" else "refused"),
        scores,
        tag("span", _short(trial.probe.file)),
    )
    if trial.probe.crop is None and trial.nearest:  # a vector
        return tag("figure", caption)
    return tag("figure", tag("div", _face(trial.probe), _face(trial.reference), class_="pair"), caption)


def _face(sample: Sample | None) -> Element:
    if sample is None or sample.crop is None:
        return tag("small", "no face" if sample else "nobody", class_="blank")
    return portrait(sample.crop, sample.label or "a stranger")


def _problems(evaluation: Evaluation) -> list[Element]:
    repeats = [
        f"{_short(each.probe)} is {'the' if each.exact else 'nearly the'} same as {_short(each.enrolled)}"
        for each in evaluation.duplicates
    ]
    failures = [each.message.replace(each.file, _short(each.file)) for each in evaluation.failures]
    lists = (
        ("duplicates", "Duplicates", "Probes that were also enrolled, which flatters the figures", repeats),
        ("failures", "Pictures not used", "Files that could not be read or enrolled", failures),
    )
    return [
        section(
            anchor,
            heading,
            [f"{words}: {len(lines):,}.", "These are the first." * (len(lines) > _MOST_LISTED)],
            tag("ul", *(tag("li", line) for line in lines[:_MOST_LISTED])),
            wide=True,
        )
        for anchor, heading, words, lines in lists
        if lines
    ]


def _is_of_pairs(result: Result) -> bool:
    return not len(result.ranks)


def _short(file: str) -> str:
    """The folder and name, which find a picture without telling a reader where the author keeps it."""
    return "/".join(PurePath(file).parts[-2:])
