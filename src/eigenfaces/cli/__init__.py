"""The `eigenfaces` command. Each subcommand is the `command` of the module with its name."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from eigenfaces.cli.output import printable
from eigenfaces.errors import EigenfacesError
from eigenfaces.imaging.limits import allow_large_pictures

COMMANDS = (
    "demo",
    "enroll",
    "identify",
    "verify",
    "people",
    "rename",
    "forget",
    "refit",
    "info",
    "explain",
    "report",
    "evaluate",
    "group",
    "scan",
    "unnamed",
    "name",
    "confirm",
    "reject",
    "find",
    "tag",
    "attendance",
    "locate",
    "watch",
    "serve",
    "import",
    "export",
)


class _Commands(click.Group):
    """Imports only the command that runs, and turns every expected error into one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return import_module(f"eigenfaces.cli.{'import_' if cmd_name == 'import' else cmd_name}").command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            from difflib import get_close_matches

            if close := get_close_matches(args[0], COMMANDS, n=1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {close[0]!r}?")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader, such as `head`, has gone
        except (EigenfacesError, OSError) as error:
            raise click.ClickException(printable(error)) from error
        except MemoryError as error:
            raise click.ClickException("out of memory; use fewer or smaller pictures, or --memory") from error


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="eigenfaces")
def main() -> None:
    """Learn people from a few photos, recognise them, and refuse strangers.

    \b
    Example:
      eigenfaces enroll club.gallery photos/
      eigenfaces identify club.gallery party.jpg
    """
    allow_large_pictures()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows gives redirected output a code page that lacks most scripts.
        sys.stdout.reconfigure(errors="backslashreplace")
