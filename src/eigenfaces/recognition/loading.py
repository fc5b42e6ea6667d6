"""Reading a gallery's state from its file, and keeping each costly part until the file changes it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from eigenfaces.calibration.recogniser import Recogniser
from eigenfaces.errors import DamageError, InputError, StoreError
from eigenfaces.features.extractor import Extractor
from eigenfaces.features.registry import stored_extractor
from eigenfaces.imaging.face import Face
from eigenfaces.imaging.framing import Framing
from eigenfaces.models.scorer import Templates
from eigenfaces.recognition.settings import DECISION_OPTIONS, Settings
from eigenfaces.recognition.snapshot import Model, Snapshot, StaleError
from eigenfaces.store.arrays import from_bytes
from eigenfaces.store.database import Database
from eigenfaces.store.faces import read_faces, read_features
from eigenfaces.store.records import REPAIR, Network, Records, StoredTemplate


class Loader:
    """`options` are those that the gallery was opened with."""

    def __init__(self, database: Database, options: Mapping[str, Any]) -> None:
        self._database, self._options = database, options
        self._kept: dict[str, tuple[object, Any]] = {}

    def snapshot(self) -> Snapshot:
        with self._database.reading:
            return self._keep("snapshot", self._database.version(), self._read)

    def framing(self, stored: Mapping[str, Any]) -> Framing | None:
        if not (settings := stored.get("framing")):
            return None
        read_detector = partial(self._network, "detector")
        return self._keep("framing", settings, lambda: Framing.from_settings(settings, read_detector))

    def extractor(self, stored: Mapping[str, Any]) -> Extractor | None:
        if not (identity := stored.get("extractor")):
            return None
        read_network = cache(partial(self._network, "extractor"))
        return self._keep("extractor", identity, lambda: stored_extractor(stored["features"], read_network))

    def recogniser(self, records: Records, extractor: Extractor) -> Recogniser:
        stored = records.settings()
        if extractor.identity != stored["extractor"]:
            raise StoreError(
                f"{self._database.path}: was fitted to other features ({stored['extractor']}) than this"
                f" release's ({extractor.identity}); `eigenfaces refit` brings it up to date"
            )

        def read() -> Recogniser:
            try:
                return Recogniser.from_arrays(stored["method"], extractor, from_bytes(records.model()))
            except (LookupError, TypeError, ValueError, StoreError) as error:
                raise self._damaged_model() from error

        return self._keep("recogniser", stored["fit"], read)

    def _keep(self, part: str, key: object, make: Callable[[], Any]) -> Any:
        kept = self._kept.get(part)
        if kept is None or kept[0] != key:
            kept = self._kept[part] = key, make()
        return kept[1]

    def _network(self, role: Network) -> bytes:
        with self._database.read() as records:
            if not (content := records.network(role)):
                raise StaleError(f"{self._database.path}: has no copy of its {role}; {REPAIR}")
        return content

    def _read(self) -> Snapshot:
        with self._database.read() as records:
            stored, names, people = records.settings(), records.names(), records.templates()
            if [template.person for template in people] != list(names) or len(names) != stored.get(
                "people", 0
            ):
                raise self._damaged_model()
            framing, extractor = self.framing(stored), self.extractor(stored)
            # Once it is set up, its method is the stored one, whoever refitted it.
            free = DECISION_OPTIONS if extractor else self._options.keys()
            settings = Settings.from_stored(stored).with_options(
                {name: self._options.get(name) for name in free}
            )
            revision, model = stored.get("revision", 0), None
            if people and extractor:
                album = StoredAlbum(self._database, framing, extractor, people, revision)
                model = Model(self.recogniser(records, extractor), _templates(people, stored, album), album)
        insists = "false_accept_rate" in self._options
        return Snapshot(
            settings,
            list(names.values()),
            framing,
            extractor,
            model,
            list(names),
            revision,
            insists,
            stored.get("length") if extractor else None,
        )

    def _damaged_model(self) -> DamageError:
        return DamageError(f"{self._database.path}: its model is damaged; {REPAIR}")


@dataclass(frozen=True)
class StoredAlbum:
    """The people's pictures as they were at one revision, read from the file when they are asked for."""

    database: Database
    framing: Framing | None
    extractor: Extractor
    people: Sequence[StoredTemplate]
    revision: int

    def ids_of(self, person: int) -> list[int]:
        with self._own(person) as (_, ids):
            return ids

    def crops_of(self, person: int) -> np.ndarray:
        with self._own(person) as (records, ids):
            return records.crops(ids, self._pictures_framing().size[::-1])

    def faces_of(self, person: int) -> list[Face]:
        with self._own(person) as (records, ids):
            return read_faces(records, self._pictures_framing(), ids)

    def features_of(self, person: int) -> np.ndarray:
        with self._own(person) as (records, ids):
            if records.settings().get("extractor") != self.extractor.identity:
                raise self._stale()
            return read_features(records, self.framing, self.extractor, ids)

    def vectors_of(self, person: int) -> np.ndarray:
        return self.extractor.vectors(self.features_of(person))

    @contextmanager
    def _own(self, person: int) -> Iterator[tuple[Records, list[int]]]:
        with self.database.read() as records:
            pictures = records.pictures(person=self.people[person].person)
            ids = [picture.id for picture in pictures if picture.revision <= self.revision]
            if len(ids) != self.people[person].pictures:
                if records.settings()["revision"] == self.revision:
                    raise DamageError(f"{self.database.path}: its list of pictures is damaged; {REPAIR}")
                raise self._stale()
            yield records, ids

    def _pictures_framing(self) -> Framing:
        if self.framing is None:
            raise InputError(f"{self.database.path}: holds vectors, and no pictures")
        return self.framing

    def _stale(self) -> StaleError:
        return StaleError(f"{self.database.path}: changed while it was being read; try again")


def _templates(people: list[StoredTemplate], stored: Mapping[str, Any], album: StoredAlbum) -> Templates:
    starts = np.cumsum([0, *(template.height for template in people)])
    rows = np.frombuffer(b"".join(template.rows for template in people), stored["template_type"])
    # The album needs only the counts, and the bytes of a large gallery take much memory.
    people[:] = [template._replace(rows=b"") for template in people]
    return Templates(rows.reshape(starts[-1], stored["template_width"]), starts, album.vectors_of)
