"""One change to a gallery, which leaves the model in agreement with the people."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from hashlib import blake2b
from typing import Any

import numpy as np

from eigenfaces.calibration.recogniser import fit_recogniser
from eigenfaces.errors import InputError, NotFoundError
from eigenfaces.imaging.framing import Framing
from eigenfaces.recognition.settings import DECISION_OPTIONS, Settings
from eigenfaces.recognition.snapshot import Snapshots, StaleError
from eigenfaces.runtime.progress import Progress
from eigenfaces.runtime.threads import Mapper
from eigenfaces.sources.names import clean_name
from eigenfaces.store.arrays import pack
from eigenfaces.store.crop_rows import CropRows
from eigenfaces.store.records import Kind, Records, StoredPicture

# A refit takes moments up to this many pictures. Past them it waits for growth, which keeps enrolment linear.
ALWAYS_REFIT_PICTURES = 250
REFIT_GROWTH = 0.05


def digest(crop: np.ndarray) -> bytes:
    """What tells pictures apart, and orders them so that the order of enrolment cannot affect the model."""
    return blake2b(crop.tobytes(), digest_size=16).digest()


def person_named(records: Records, name: str) -> int:
    if (person := records.person(clean_name(name))) is None:
        raise NotFoundError(f"the gallery holds nobody named {name!r}")
    return person


def check_fixed(
    records: Records, settings: Settings, framing: Framing | None, options: Mapping[str, Any]
) -> None:
    """Refuse options that contradict how the gallery's pictures were cut or fitted."""
    fixed: dict[str, tuple[Any, str]] = {}
    if framing:
        fixed |= {name: (getattr(framing, name), "make a new gallery for that") for name in ("mode", "size")}
    if records.has_people():
        fixed |= {
            name: (getattr(settings, name), f"change it with `eigenfaces refit --{name}`")
            for name in ("method", "components")
        }
    for name, (value, way_out) in fixed.items():
        if options.get(name, value) != value:
            raise InputError(
                f"{records.location}: its {name} is {value or 'automatic'}, not {options[name]}; {way_out}"
            )


class Change:
    """Works inside one transaction. `finish` brings the model up to date."""

    def __init__(self, records: Records, snapshots: Snapshots) -> None:
        self.records, self._snapshots = records, snapshots
        self._stored = records.settings()
        self.settings = Settings.from_stored(self._stored)
        self.framing = snapshots.framing(self._stored)
        self.must_refit = False
        self._revision = self._stored.get("revision", 0) + 1
        self._grown: set[int] = set()
        self._added = 0
        self._erased = False

    def configure(self, options: Mapping[str, Any]) -> None:
        """Store options, unless they contradict the crops or the model that are there."""
        check_fixed(self.records, self.settings, self.framing, options)
        self.settings = self.settings.with_options(options)

    def reconfigure(self, options: Mapping[str, Any]) -> set[str]:
        """Refit with new options, and return the names of all that they replace.

        Another method drops the count of components and any raw threshold.
        """
        replaced = set(options) | (DECISION_OPTIONS if options.keys() & DECISION_OPTIONS else set())
        if options.get("method", self.settings.method) != self.settings.method:
            self.settings = replace(self.settings, components=None, threshold=None)
            replaced |= {"components", "threshold"}
        self.settings = self.settings.with_options(options)
        self.must_refit = True
        return replaced

    def use_framing(self, framing: Framing) -> None:
        """Store how the crops about to be added were cut."""
        settings = json.loads(json.dumps(framing.to_settings()))
        if self.framing is None:
            self.records.save_settings({"framing": settings})
            self.records.save_file("detector", framing.detector_file)
            self.framing = framing
        elif settings != self._stored["framing"]:
            raise StaleError(f"{self.records.location}: another enrolment set it up meanwhile; try again")

    def add(self, crop_id: int, crop_digest: bytes, kind: Kind, name: str | None, source: str) -> None:
        """Make a stored crop one of the gallery's pictures."""
        person = None if name is None else self.records.add_person(name)
        # A path need not be valid Unicode, but SQLite's text must.
        source = source.encode(errors="replace").decode()
        self.records.add_picture(StoredPicture(crop_id, kind, person, crop_digest, source, self._revision))
        if person is not None:
            self._grown.add(person)
            self._added += 1
        self.must_refit |= kind == "counter-example"

    def erase(self, crop_ids: Iterable[int]) -> None:
        """Remove crops and every trace of them. Sightings go too: any of them could show the same person."""
        sightings = [picture.id for picture in self.records.pictures(kind="sighting")]
        self.records.remove_pictures([*crop_ids, *sightings])
        self.must_refit = self._erased = True

    def finish(self, mapper: Mapper, memory: int | None, progress: Progress | None) -> None:
        fitted, waiting = self._stored.get("fitted", 0), self._stored.get("unfitted", 0) + self._added
        is_due = fitted + waiting <= ALWAYS_REFIT_PICTURES or waiting > REFIT_GROWTH * fitted
        if self.must_refit or (self._added and is_due):
            self._refit(mapper, memory, progress)
        elif self._added:
            self._update_templates()
            self.records.save_settings({"unfitted": waiting})
        self.records.save_settings(asdict(self.settings) | {"revision": self._revision})
        if self._erased:
            self.records.scrub()

    @property
    def _shape(self) -> tuple[int, ...]:
        return self.framing.size[::-1] if self.framing else ()

    def _update_templates(self) -> None:
        recogniser = self._snapshots.recogniser(self.records, self._stored)
        for person in self._grown:
            own = [picture.id for picture in self.records.pictures(person=person)]
            rows = recogniser.template(self.records.crops(own, self._shape))
            self.records.save_templates([(person, len(own), rows)])

    def _refit(self, mapper: Mapper, memory: int | None, progress: Progress | None) -> None:
        owned: dict[int, list[int]] = defaultdict(list)
        counter_examples = []
        for picture in self.records.pictures():
            if picture.person is not None:
                owned[picture.person].append(picture.id)
            elif picture.kind == "counter-example":
                counter_examples.append(picture.id)
        counts = [len(ids) for ids in owned.values()]
        total, done = sum(counts), 0
        # A random token, not a count: a transaction that is undone must not leave its number to the next.
        self.records.save_settings({"fit": os.urandom(8).hex(), "fitted": total, "unfitted": 0})
        if not owned:
            self.records.save_file("model", None)
            if not (counter_examples or self.records.staged_ids()):
                self.records.save_settings({"framing": None})
                self.records.save_file("detector", None)
            return

        def advance(crops: int) -> None:
            nonlocal done
            done += crops
            if progress:
                progress("Fitting", done, total)

        advance(0)
        recogniser, rows = fit_recogniser(
            self.settings.method,
            CropRows(self.records, np.concatenate(list(owned.values())), self._shape),
            np.repeat(np.arange(len(owned)), counts),
            components=self.settings.components,
            counter_examples=self.records.crops(counter_examples, self._shape) if counter_examples else None,
            memory=memory,
            mapper=mapper,
            progress=advance,
        )
        self.records.save_file("model", pack(recogniser.to_arrays()))
        self.records.save_templates(zip(owned, counts, rows, strict=True))
        self.records.save_settings({"template_width": rows[0].shape[1]})
