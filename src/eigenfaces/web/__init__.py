"""The REST service and its page. Needs the `web` extra."""

from eigenfaces import extras

extras.require("web", "the web service")

from eigenfaces.web.app import create_app  # noqa: E402
from eigenfaces.web.limits import Limits  # noqa: E402

__all__ = ["Limits", "create_app"]
