"""The page that shows what a gallery has learned."""

import os
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from eigenfaces.gallery import Gallery
from eigenfaces.outputs import check_output, write_output
from eigenfaces.report.charts import plot_people, plot_scores, plot_spectrum
from eigenfaces.report.face_figures import plot_eigenfaces, plot_fisherfaces, plot_subspaces
from eigenfaces.report.files import is_report
from eigenfaces.report.overview import Overview
from eigenfaces.report.page import Node, drawing, page, portrait, section, tag
from eigenfaces.report.slider import slider
from eigenfaces.sampling import spaced
from eigenfaces.wording import counted, readable

_MOST_PORTRAITS = 40


def write_report(gallery: Gallery, path: str | os.PathLike[str]) -> Path:
    """Write one self-contained HTML file. It replaces an earlier report, and nothing else."""
    check_output(path, is_report)
    overview = Overview.of(gallery)
    people, pictures = len(overview.counts), sum(overview.counts.values())
    lead = f"What this gallery has learned from {counted(pictures, 'picture')} of {_persons(people)}."
    if len(overview.crops) < pictures:
        lead += f" Shown is a sample: {len(overview.crops)} pictures of {_persons(len(overview.sample))}."
    textbook, own = (_eigenfaces, _rebuild), (_own_basis, _spectrum, _map, _scores, _people)
    parts = (_summary, *textbook, *own) if overview.uses_eigenfaces else (_summary, *own, *textbook)
    sections = [made for part in parts if (made := part(overview)) is not None]
    return write_output(path, page(gallery.path.name, lead, sections, "slider.js"), is_report)


def _summary(overview: Overview) -> Element:
    snapshot, lesson = overview.snapshot, overview.scorer.lesson
    facts = {
        "Method": snapshot.settings.title,
        "Pictures": snapshot.framing.describe() if snapshot.framing else "",
        "Components": f"{snapshot.components}{lesson.components}",
        "Threshold": _threshold(overview),
    }
    rows = [cell for name, fact in facts.items() for cell in (tag("dt", name), tag("dd", fact))]
    words = [
        snapshot.recogniser.extractor.description,
        f"{lesson.decision} The best score gives a name if it reaches the threshold.",
    ]
    return section("method", "How it decides", words, tag("dl", *rows))


def _threshold(overview: Overview) -> str:
    thresholds, rate = overview.snapshot.thresholds(), overview.snapshot.promised_rate
    if not np.isfinite(thresholds).all():
        return "none yet, so nobody is named"
    low, high = readable(thresholds.min()), readable(thresholds.max())
    origin = (
        f"aiming at a false-accept rate of {100 * rate:.3g}%"
        if rate
        else "with no false-accept rate promised"
    )
    is_raw = overview.snapshot.settings.threshold is not None
    return f"{low if low == high else f'{low} to {high}, by person'}, {'set by hand' if is_raw else origin}"


def _eigenfaces(overview: Overview) -> Element:
    height, width = overview.space.mean.shape
    words: list[Node] = [
        _whose_space(overview),
        f"A picture of {width} × {height} pixels is one point among {width * height:,} dimensions. "
        "Faces fill very little of that space: they lie close to a flat sheet through their mean.",
        "The eigenfaces are the directions of that sheet: the eigenvectors of the pictures' covariance, at "
        "right angles to each other. Mid-grey is zero; light adds to the mean and dark takes from it. "
        "Under each is its share of the variance.",
        "" if len(overview.space.eigenvalues) else "There are none yet: it takes two different pictures.",
    ]
    figure = drawing(plot_eigenfaces(overview), "The mean face and the first eigenfaces")
    return section("eigenfaces", "The mean face and the eigenfaces", words, figure)


def _whose_space(overview: Overview) -> Element | None:
    if overview.uses_eigenfaces:
        return None
    return tag(
        "p",
        f"This gallery's method is {overview.snapshot.settings.title}. The eigenfaces here and in the slider "
        f"take no part in its answers: they were fitted for this page, to "
        f"{counted(len(overview.crops), 'picture')}.",
        class_="aside",
    )


def _rebuild(overview: Overview) -> Element:
    words: list[Node] = [
        "A picture x has a weight for each eigenface: how far it lies from the mean m in that direction. "
        "With the eigenfaces as the columns of U, the weights and the rebuilt picture are",
        tag("p", "w = Uᵀ(x − m),\u2003x̂ = m + Uw", class_="formula"),
        "Move the slider to add eigenfaces. The first bring light and outline, later ones the person. "
        "What is left over is the residual, and its length is the picture's distance from face space.",
        "Given enough eigenfaces, a picture that helped to make the space is rebuilt exactly. "
        "Try the mirrored one, which did not help.",
    ]
    return section("rebuild", "Rebuilding a face", words, slider(overview))


def _own_basis(overview: Overview) -> Element | None:
    if not overview.is_of_pixels:
        return None
    if overview.projection and overview.projection.is_discriminant:
        words = (
            "Eigenfaces follow whatever varies most, which is often the light. Fisherfaces are the "
            "mixtures of eigenfaces along which people differ most while each person's own pictures "
            "differ least."
        )
        return section(
            "basis", "The fisherfaces", [words], drawing(plot_fisherfaces(overview), "Fisherfaces")
        )
    if overview.own_spaces:
        words = (
            "Each row is one person's mean, followed by the first directions in which their own pictures "
            "vary. A person with n pictures has at most n − 1 directions."
        )
        figure = drawing(plot_subspaces(overview), "The mean and first directions of a few people")
        return section("basis", "Each person's own subspace", [words], figure)
    return None


def _spectrum(overview: Overview) -> Element:
    spectrum = overview.spectrum
    whose = overview.scorer.lesson.spectrum.format(name=overview.most_pictured[0])
    kept = f"The first k = {spectrum.kept} are kept, with {spectrum.kept_share:.1%} of the variance."
    if spectrum.kept < len(spectrum.eigenvalues):
        kept += " The grey part of the curve is left out."
    elif spectrum.kept_share < 0.9995:
        kept += " The gallery does not store the rest."
    else:
        kept += " These pictures vary in no other direction."
    words = [
        "Each eigenvalue is the variance of the pictures along one direction. The faster they fall, "
        "the fewer numbers it takes to describe a face.",
        f"These are of {whose}.",
        kept if spectrum.kept else "",
    ]
    figure = drawing(plot_spectrum(overview), "The eigenvalues and their running share of the variance")
    return section("spectrum", "The spectrum", words, figure)


def _map(overview: Overview) -> Element:
    along = (
        f"its weights on the method's first two {overview.direction}s"
        if overview.projection
        else "its numbers, seen along the two directions in which these people differ most"
    )
    words = [
        f"Each point is an enrolled picture, placed by {along}. "
        "The faint lines cross at the mean. A few people are picked out in colour; any others are grey.",
        "Two directions cannot show everything: people who overlap here may lie far apart along the rest.",
    ]
    figure = drawing(plot_people(overview), "Enrolled pictures as points along two directions")
    return section("map", "People in face space", words, figure)


def _scores(overview: Overview) -> Element:
    snapshot = overview.snapshot
    calibration, threshold = snapshot.recogniser.calibration, np.median(snapshot.thresholds())
    tallies = [
        f"{(scores >= threshold).sum():,} of {counted(len(scores), 'picture')} of {whom}"
        for scores, whom in zip(overview.held_out_scores, ("enrolled people", "strangers"), strict=True)
        if len(scores) and np.isfinite(threshold)
    ]
    words = [
        "A model flatters the pictures that it was fitted to, so these were held out of the fit. Each is "
        "scored against its own person, and against the nearest other person, as a stranger's would be.",
        f"To get a name, a clear picture must reach the dashed line, as do {' and '.join(tallies)}. "
        "Moving the line to the right refuses more strangers, and more enrolled people too."
        if tallies
        else "",
        calibration.basis if snapshot.settings.threshold is None else "The threshold was set by hand.",
        "For a test on pictures that played no part in setting it, run eigenfaces evaluate.",
    ]
    figure = drawing(
        plot_scores(overview), "The scores of enrolled people and of strangers, and the threshold"
    )
    return section("scores", "Scores and the threshold", words, figure)


def _people(overview: Overview) -> Element:
    names = [name for name in overview.counts if name in overview.sample]
    cards = [
        tag(
            "figure",
            portrait(overview.portraits[name], ""),
            tag("figcaption", _breakable(name), tag("span", counted(overview.counts[name], "picture"))),
        )
        for name in (names[at] for at in spaced(len(names), _MOST_PORTRAITS))
    ]
    words = (
        [f"{len(cards)} of {_persons(len(overview.counts))}."] if len(cards) < len(overview.counts) else []
    )
    return section("people", "Who is enrolled", words, tag("div", *cards, class_="people"), wide=True)


def _breakable(name: str) -> Element:
    """A name from a folder, such as Ada_Lovelace, wraps at its underscores."""
    first, *rest = name.split("_")
    return tag("bdi", first, *(part for word in rest for part in ("_", tag("wbr"), word)))


def _persons(count: int) -> str:
    return counted(count, "person", "people")
