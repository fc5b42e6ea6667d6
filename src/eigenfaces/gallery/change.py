"""One change to a gallery's settings, people and pictures, inside one transaction."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.features.extractor import Extractor
from eigenfaces.imaging.framing import Framing
from eigenfaces.recognition.loading import Loader
from eigenfaces.recognition.settings import Settings
from eigenfaces.recognition.setup import Setup
from eigenfaces.recognition.snapshot import StaleError, nobody_named
from eigenfaces.sources.names import clean_name
from eigenfaces.store.faces import read_features
from eigenfaces.store.records import Kind, Records, StoredPicture


def person_named(records: Records, name: str) -> int:
    if (person := records.person(clean_name(name))) is None:
        raise nobody_named(name)
    return person


def check_fixed(records: Records, framing: Framing | None, options: Mapping[str, Any]) -> None:
    """Refuse options that contradict how the gallery's pictures were cut or fitted."""
    stored, fixed = records.settings(), dict[str, tuple[Any, str]]()
    if framing:
        fixed |= {name: (getattr(framing, name), "make a new gallery for that") for name in ("mode", "size")}
    refitted = ["method", "features"] * bool(stored.get("extractor")) + ["components"] * records.has_people()
    fixed |= {name: (stored.get(name), f"change it with `eigenfaces refit --{name}`") for name in refitted}
    for name, (value, way_out) in fixed.items():
        if options.get(name, value) != value:
            raise InputError(
                f"{records.location}: its {name} is {value or 'automatic'}, not {options[name]}; {way_out}"
            )


class Change:
    """Notes what its steps leave for the model to catch up with, which `model_update` must then do."""

    def __init__(self, records: Records, loader: Loader) -> None:
        self.records, self.loader = records, loader
        stored = records.settings()
        self.settings = Settings.from_stored(stored)
        self.framing, self.extractor = loader.framing(stored), loader.extractor(stored)
        self.must_refit = False
        self.added = 0  # pictures that the model does not hold yet
        self.grown: set[int] = set()  # whose those are
        self.described: dict[int, np.ndarray] = {}  # features, by picture, that need not be computed again
        self._revision = stored.get("revision", 0) + 1
        self._erased = False

    @property
    def setup(self) -> Setup:
        assert self.extractor, "the gallery is not set up yet"
        return Setup(self.settings, self.framing, self.extractor)

    def configure(self, options: Mapping[str, Any]) -> None:
        """Store options, unless they contradict the crops or the model that are there."""
        check_fixed(self.records, self.framing, options)
        self.settings = self.settings.with_options(options)

    def adopt(self, setup: Setup, options: Mapping[str, Any]) -> None:
        """Store how the pictures about to be added were read, unless the gallery reads them so already."""
        framing = setup.framing and json.loads(json.dumps(setup.framing.to_settings()))
        stored = self.records.settings()
        if self.extractor is None:
            is_automatic = self.settings.with_options(options).method is None
            self.records.save_settings({"automatic_method": is_automatic})
            self.settings = setup.settings
            self.use_framing(setup.framing)
            self.use_extractor(setup.extractor)
        elif (framing, setup.extractor.identity) != (stored["framing"], stored["extractor"]):
            raise StaleError(f"{self.records.location}: another program set it up meanwhile; try again")

    def use_framing(self, framing: Framing | None) -> None:
        self.records.save_settings({"framing": framing and framing.to_settings()})
        self.records.save_network("detector", framing.detector_file if framing else None)
        self.framing = framing

    def use_extractor(self, extractor: Extractor | None) -> None:
        stored = {"method": self.settings.method, "features": self.settings.features}
        self.records.save_settings(stored | {"extractor": extractor and extractor.identity})
        self.records.save_network("extractor", extractor.network if extractor else None)
        self.extractor = extractor

    def add(self, picture: int, digest: bytes, kind: Kind, name: str | None, source: str) -> None:
        """Make stored parts one of the gallery's pictures."""
        person = None if name is None else self.records.add_person(name)
        # A path need not be valid Unicode, but SQLite's text must.
        source = source.encode(errors="replace").decode()
        self.records.add_picture(StoredPicture(picture, kind, person, digest, source, self._revision))
        if person is not None:
            self.grown.add(person)
            self.added += 1
        self.must_refit |= kind == "counter-example"

    def move(self, pictures: Iterable[StoredPicture], person: int) -> None:
        for picture in pictures:
            self.records.add_picture(picture._replace(person=person, revision=self._revision))
        self.drop_people_without_pictures()

    def erase(self, ids: Iterable[int]) -> None:
        """Remove pictures and every trace of them. Sightings go too, as any could show the same person."""
        sightings = [picture.id for picture in self.records.pictures(kind="sighting")]
        self.records.remove_pictures([*ids, *sightings])
        self.drop_people_without_pictures()
        self._erased = True

    def drop_people_without_pictures(self) -> None:
        self.records.drop_people_without_pictures()
        self.must_refit = True

    def features(self, ids: Sequence[int]) -> np.ndarray:
        """The features (n, d) of stored pictures."""
        if all(picture in self.described for picture in ids):
            return np.array([self.described[picture] for picture in ids])
        return read_features(self.records, self.framing, self.setup.extractor, ids)

    def finish(self) -> None:
        """The last step before the commit."""
        assert not (self.must_refit or self.added), "the model must be updated before the change ends"
        self.records.save_settings(asdict(self.settings) | {"revision": self._revision})
        if self._erased:
            self.records.scrub()
