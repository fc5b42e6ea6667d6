"""Progress on stderr, shown only once work turns out to be long."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from eigenfaces.cli.output import note

_BAR_AFTER_SECONDS = 0.5
_LINE_EVERY_SECONDS = 10


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Gives `progress(stage, done, total)`: a bar on a terminal, an occasional line in a log."""
    on_terminal = sys.stderr.isatty()
    due = time.monotonic() + (_BAR_AFTER_SECONDS if on_terminal else _LINE_EVERY_SECONDS)
    update = None

    def progress(stage: str, done: int, total: int) -> None:
        nonlocal due, update
        if time.monotonic() < due:
            return
        if on_terminal:
            update = update or _start_bar(stack)
            update(stage, done, total)
        else:
            note(f"{stage}: {done:,} of {total:,}")
            due = time.monotonic() + _LINE_EVERY_SECONDS

    with ExitStack() as stack:
        yield progress


def _start_bar(stack: ExitStack) -> Callable[[str, int, int], None]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    # Results are drawn above the bar only if they are bound for the same terminal.
    bar = Progress(
        *columns,
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    )
    task = stack.enter_context(bar).add_task("", visible=False)
    return lambda stage, done, total: bar.update(
        task, description=stage, completed=done, total=total, visible=True
    )
