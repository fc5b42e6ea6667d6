"""A gallery's file with the options that it was opened with, and the way to change it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from eigenfaces.errors import DamageError
from eigenfaces.gallery.change import Change, check_fixed
from eigenfaces.gallery.model_update import refit
from eigenfaces.recognition.loading import Loader
from eigenfaces.recognition.settings import Settings
from eigenfaces.recognition.setup import Setup, required_extractor
from eigenfaces.store.database import Database
from eigenfaces.store.records import Records


class Writer:
    """What the steps of enrolling, editing and learning share."""

    def __init__(self, path: Path, options: Mapping[str, Any], *, create: bool) -> None:
        if create and not path.exists() and (features := Settings().with_options(options).features):
            required_extractor(features)  # so that a missing network leaves no empty gallery behind
        self.database = Database(path, create=create, refit=_refit_migrated)
        self.use_options(options)
        try:
            with self.database.read() as records:
                stored = records.settings()
                check_fixed(records, self.loader.framing(stored), options)
                Settings.from_stored(stored).with_options(options)
            if create and options and not stored:
                with self.change() as change:
                    change.configure(options)
        except BaseException:
            self.database.close()
            raise

    def use_options(self, options: Mapping[str, Any]) -> None:
        self.options, self.loader = options, Loader(self.database, options)

    def settings(self) -> Settings:
        """The stored settings, with the options."""
        with self.database.read() as records:
            return Settings.from_stored(records.settings()).with_options(self.options)

    def setup(self) -> Setup | None:
        """How the gallery reads pictures, or None until its first ones have decided that."""
        with self.database.read() as records:
            stored = records.settings()
            extractor = self.loader.extractor(stored)
            return Setup(self.settings(), self.loader.framing(stored), extractor) if extractor else None

    @contextmanager
    def change(self, *, keep: bool = True) -> Iterator[Change]:
        """One transaction. If it changes people or pictures, it must end with a step of `model_update`."""
        with self.database.write(keep=keep) as records:
            change = Change(records, self.loader)
            yield change
            if keep:
                change.finish()


def _refit_migrated(database: Database, records: Records) -> None:
    change = Change(records, Loader(database, {}))
    if change.framing:
        change.use_extractor(required_extractor(str(change.settings.features)))
    # With a damaged crop there is no model, and `refit` then names the picture to erase.
    with suppress(DamageError):
        refit(change)
    change.finish()
