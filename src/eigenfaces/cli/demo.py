"""`eigenfaces demo`."""

import os
import shlex
import shutil
import subprocess
import sysconfig
from functools import partial
from pathlib import Path

import click

from eigenfaces.cli.output import say
from eigenfaces.extras import require


@click.command("demo")
@click.option(
    "-o",
    "--output",
    "folder",
    type=click.Path(path_type=Path, file_okay=False),
    default="eigenfaces-demo",
    show_default=True,
    metavar="DIR",
    help="Where to leave the pictures and the gallery.",
)
def command(folder: Path) -> None:
    """Try it on real faces: enrol people, recognise them, refuse strangers, and draw the result.

    \b
    Example:
      eigenfaces demo --output try-out
    """
    require("demo", "the demo")
    from eigenfaces.outputs import check_output, write_output
    from eigenfaces.report.demo import CREDIT, ENROLLED_EACH, GALLERY, run_demo
    from eigenfaces.report.demo_figure import plot_demo
    from eigenfaces.report.files import is_ours, to_png

    picture = check_output(folder / "demo.png", partial(is_ours, "demo"))
    demo = run_demo(folder)
    write_output(picture, to_png(plot_demo(demo), "demo", dpi=100), partial(is_ours, "demo"))

    say(f"Enrolled {len(demo.enrolled)} people from {ENROLLED_EACH} pictures each (method: {demo.method}).")
    subjects = ("Unseen pictures of them:", "Pictures of strangers:", "Pictures of no face:")
    for subject, tally in zip(subjects, demo.tallies(), strict=True):
        say(f"  {subject:25}{tally}")
    say(f"{CREDIT}.")
    say("")
    say(f"The mean face, the eigenfaces and some answers are in {picture}")
    say("")
    say("Try next:")
    gallery, unseen, stranger = folder / GALLERY, demo.unseen[0].path, demo.strangers[0].path
    for words in (
        ("identify", gallery, unseen.parent, stranger.parent),
        ("explain", gallery, unseen, "-o", folder / "why.png"),
        ("report", gallery, "-o", folder / "report.html"),
    ):
        say(f"  {_command_line(*words)}")


def _command_line(*words: object) -> str:
    """As the user can type it, also where the environment that holds this program is not activated."""
    program = Path(sysconfig.get_path("scripts"), "eigenfaces")
    found = shutil.which("eigenfaces")
    if found and Path(found).resolve().parent == program.parent.resolve():
        program = Path("eigenfaces")
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join([str(word) for word in (program, *words)])
