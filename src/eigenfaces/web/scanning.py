"""Scanning photo folders in the background, while the service answers."""

import logging
import threading
from collections.abc import Sequence
from typing import Annotated, Any

from eigenfaces.errors import EigenfacesError
from eigenfaces.library.library import Folder, Library
from eigenfaces.web.service import app_state
from eigenfaces.web.uploads import base_name

_LISTED_FAILURES = 100


class _StoppedError(Exception):
    """The service is closing. What was scanned so far is stored."""


class Scanner:
    """One scan at a time of the folders that the service was started with."""

    def __init__(self, library: Library, folders: Folder | Sequence[Folder], exclude: Sequence[str]) -> None:
        self._library, self._folders, self._exclude = library, folders, exclude
        self._thread: threading.Thread | None = None
        self._is_stopping = False
        self.status: dict[str, Any] | None = None  # as `schemas.Scan`, or None without folders

    def start(self) -> None:
        """Does nothing while a scan runs."""
        if self._folders and not (self.status and self.status["running"]):
            self.status = {"running": True}
            self._thread = threading.Thread(target=self._scan, name="scan")
            self._thread.start()

    def stop(self) -> None:
        self._is_stopping = True
        if self._thread:
            self._thread.join()

    def _scan(self) -> None:
        problems = ["the scan failed; the server's terminal shows why"]
        try:
            report = self._library.scan(self._folders, exclude=self._exclude, progress=self._progress)
            self._library.overview(progress=self._progress)  # groups the faces before anybody waits for it
            problems = [f"{base_name(folder)}: cannot be reached" for folder in report.unplugged]
            problems += [report.notice] if report.notice else []
            problems += [message.replace(file, base_name(file)) for file, message in report.failures]
        except _StoppedError:
            pass
        except EigenfacesError as error:
            # Its message names a path on the server.
            logging.getLogger(__name__).error("The scan stopped: %s", error)
        finally:
            self.status = {"running": False, "failed": len(problems), "problems": problems[:_LISTED_FAILURES]}

    def _progress(self, step: str, done: int, total: int) -> None:
        if self._is_stopping:
            raise _StoppedError
        self.status = {"running": True, "step": step, "done": done, "total": total}


Scanning = Annotated[Scanner, app_state("scanner")]
