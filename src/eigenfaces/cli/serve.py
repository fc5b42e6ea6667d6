"""`eigenfaces serve`."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import note
from eigenfaces.wording import counted


@click.command("serve")
@options.gallery
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="H",
    help="The address. Any but loopback, the default, needs a token.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    metavar="P",
    help="The port: 8000 by default, 0 for any free one.",
)
@click.option(
    "--token",
    envvar="EIGENFACES_TOKEN",
    help="What clients must send. Prefer EIGENFACES_TOKEN: other users can see a command line.",
)
@click.option(
    "--scan",
    multiple=True,
    type=options.PATH,
    metavar="FOLDER",
    help="Scan this folder of photos in the background, for the Photos view. Repeat it for several.",
)
@click.option("--exclude", multiple=True, metavar="PATTERN", help="Leave this out of the scan.")
@options.method
@options.features
@options.crops
@options.photos
@options.size
@options.false_accept_rate
def command(
    gallery_path: Path,
    host: str,
    port: int,
    token: str | None,
    scan: tuple[Path, ...],
    exclude: tuple[str, ...],
    **settings: Any,
) -> None:
    """Serve a page and a REST API for a gallery, which is created if it is new.

    \b
    Example:
      eigenfaces serve club.gallery
      eigenfaces serve family.gallery --scan ~/Pictures
    """
    options.check_mode(settings["crops"], settings["photos"])
    from eigenfaces.gallery import Gallery
    from eigenfaces.library.survey import check_folders
    from eigenfaces.web import create_app
    from eigenfaces.web.server import listen, server_for, url_of

    is_new = not gallery_path.exists()
    if is_new:
        check_folders(list(map(str, scan)), {})
    # The address comes first, so that a refusal leaves no new gallery behind.
    with listen(host, port, token) as listener, Gallery(gallery_path, **settings) as gallery:
        holds = "new" if is_new else counted(len(gallery.snapshot().names), "person", "people")
        server = server_for(create_app(gallery, token=token, scan=scan, exclude=exclude))
        with suppress(KeyboardInterrupt):
            note(f"Serving {gallery_path} ({holds}) at {url_of(listener)} (Ctrl-C stops it)")
            server.run([listener])
