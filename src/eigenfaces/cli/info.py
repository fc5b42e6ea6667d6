"""`eigenfaces info`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import print_json, print_table, say
from eigenfaces.wording import counted, listed, readable

_COUNTS = {
    "learned": ("Learned", "`forget --learned` erases them"),
    "sightings": ("Sightings", "strangers whom `identify --learn` remembers"),
    "counter_examples": ("Counter-examples", "these must get no name"),
    "added_since_fit": ("Since the last fit", "they count already"),
    "staged": ("Staged", "run the interrupted `enroll` again to finish it"),
}


@click.command("info")
@options.gallery
@options.as_json
def command(gallery_path: Path, as_json: bool) -> None:
    """Show the settings, the threshold, and whose pictures need a look.

    \b
    Example:
      eigenfaces info club.gallery
    """
    from eigenfaces.gallery import Gallery

    with Gallery(gallery_path, create=False) as gallery:
        summary = gallery.summary()
    if as_json:
        print_json(summary)
        return
    for label, text in _facts(summary):
        say(f"{label:<20}{text}")
    if summary["doubts"]:
        say("")
        say("These pictures may be mislabelled; `forget GALLERY NAME --picture ID` erases one:")
        print_table(
            ("Name", "Picture", "Source", "Looks like"),
            [
                (doubt["name"], doubt["picture"], doubt["source"], doubt["looks_like"] or "nobody")
                for doubt in summary["doubts"]
            ],
        )


def _facts(summary: dict[str, Any]) -> Iterator[tuple[str, str]]:
    from eigenfaces.calibration.audit import MOST_PICTURES
    from eigenfaces.gallery.summary import ENOUGH_PICTURES
    from eigenfaces.recognition.settings import Settings

    yield "Gallery", f"{summary['file']} ({summary['bytes'] / 1e6:.1f} MB, format {summary['format']})"
    yield (
        "Holds",
        f"{counted(summary['images'], 'picture')} of {counted(summary['people'], 'person', 'people')}",
    )
    if summary["mode"]:
        detector = f"; faces in photos are found by {summary['detector']}" if summary["detector"] else ""
        yield "Takes", "{} at {}x{}{}".format(summary["mode"], *summary["size"], detector)
    components = "" if summary["components"] is None else f", {counted(summary['components'], 'component')}"
    note = summary["components_note"] or ""
    yield "Method", Settings(summary["method"], summary["features"]).title + components + note
    if summary["false_accept_rate"]:
        yield "False-accept rate", f"{100 * summary['false_accept_rate']:g}% of strangers"
    if summary["threshold"] is None and summary["threshold_basis"]:
        yield "Threshold", summary["threshold_basis"]
    elif summary["threshold_basis"]:
        typed = readable(summary["threshold"], 4).replace("−", "-")  # as --threshold takes it
        yield "Threshold", f"{typed} for a typical person. {summary['threshold_basis']}"
    for key, (label, remark) in _COUNTS.items():
        if summary[key]:
            yield label, f"{counted(summary[key], 'picture')}; {remark}"
    if summary["images"] > MOST_PICTURES:
        yield "Labels", f"checked on a sample of about {MOST_PICTURES:,} pictures"
    if few := summary["few_pictures"]:
        yield "Too few pictures", f"{listed(few)} (give each {ENOUGH_PICTURES} or more)"
    for first, second in summary["look_alikes"]:
        yield "One person?", f"{first} and {second} look alike; `rename --merge` joins them"
