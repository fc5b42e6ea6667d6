"""`eigenfaces refit`."""

from pathlib import Path
from typing import Any

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import note, say
from eigenfaces.cli.progress import progress_bar
from eigenfaces.wording import counted


@click.command("refit")
@options.gallery
@options.method
@options.features
@options.components
@options.false_accept_rate
@options.threshold
@options.cluster
@options.memory
def command(gallery_path: Path, **settings: Any) -> None:
    """Fit the model anew from the stored crops, with any new settings.

    A growing gallery refits itself when that is due, so this is for changing a setting, or repairing damage.

    \b
    Example:
      eigenfaces refit club.gallery --method deep
      eigenfaces refit club.gallery --method eigenfaces --components 40
    """
    from eigenfaces.gallery import Gallery

    with Gallery(gallery_path, create=False) as gallery, progress_bar() as progress:
        for line in gallery.refit(**settings, progress=progress):
            note(line)
        state = gallery.snapshot()
    components = ""
    if state.names:
        components = (
            f", with {counted(state.components, 'component')}{state.recogniser.scorer.lesson.components}"
        )
    say(f"Fitted {state.settings.title} to {counted(len(state.names), 'person', 'people')}{components}.")
