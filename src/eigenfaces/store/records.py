"""Every query on a gallery's settings, people, pictures and model. What is read is checked for damage."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from eigenfaces.errors import DamageError, LossError
from eigenfaces.store.checksums import checksum
from eigenfaces.store.collection import Collection
from eigenfaces.store.schema import PARTS, TABLES, Part

# The first two belong to a person. A counter-example is nobody's; a sighting is a stranger who may recur.
Kind = Literal["enrolled", "learned", "counter-example", "sighting"]
Network = Literal["detector", "extractor"]

REPAIR = "`eigenfaces refit` repairs it"
RESTORE = "restore it from a copy"
_COUNTED = ("people", "pictures")


class StoredPicture(NamedTuple):
    """One picture's record. `id` is also the key of its parts."""

    id: int
    kind: Kind
    person: int | None
    digest: bytes
    source: str
    revision: int


class StoredTemplate(NamedTuple):
    person: int
    pictures: int
    height: int
    rows: bytes


def digest(content: bytes) -> bytes:
    """What tells pictures apart, and orders them so that the order of enrolment cannot affect the model."""
    return blake2b(content, digest_size=16).digest()


class Records:
    """The tables, inside one transaction."""

    def __init__(self, connection: sqlite3.Connection, location: Path) -> None:
        self.location = location
        self.collection = Collection(connection)
        self._connection = connection
        self._run, self._run_many = connection.execute, connection.executemany
        self._settings: dict[str, Any] | None = None
        self._is_index_checked = False

    def settings(self) -> dict[str, Any]:
        if self._settings is None:
            texts = dict(self._run("SELECT key, value FROM settings"))
            if texts and texts.pop("checksum", None) != _settings_checksum(texts):
                raise self._damaged("its settings are", RESTORE)
            self._settings = {key: json.loads(text) for key, text in texts.items()}
        return self._settings

    def save_settings(self, values: Mapping[str, Any]) -> None:
        """Change settings. They reach the file with `seal`."""
        self._settings = self.settings() | json.loads(json.dumps(values))

    def seal(self) -> None:
        """Write the settings, with the counts of rows by which a lost row is noticed."""
        counts = {table: self._value(f"SELECT count(*) FROM {table}") for table in _COUNTED}
        texts = {key: json.dumps(value) for key, value in (self.settings() | counts).items()}
        self._run("DELETE FROM settings")
        rows = [*texts.items(), ("checksum", _settings_checksum(texts))]
        self._run_many("INSERT INTO settings VALUES (?, ?)", rows)

    def model(self) -> bytes:
        """The fitted arrays; empty if there are none."""
        return self._content("model", 1, "its model is") or b""

    def save_model(self, content: bytes | None) -> None:
        self._run("DELETE FROM templates")
        self._save_content("model", 1, content)

    def network(self, role: Network) -> bytes:
        """The gallery's copy of a pretrained file; empty if it has none."""
        return self._content("networks", role, f"its copy of the {role} is") or b""

    def save_network(self, role: Network, content: bytes | None) -> None:
        self._save_content("networks", role, content)

    def person(self, name: str) -> int | None:
        person = self._value("SELECT id FROM people WHERE name = ?", name)
        if person is None and not self._is_index_checked:
            # A damaged index finds nobody. One slow search a transaction shows that, and keeps it linear.
            if self._value("SELECT id FROM people NOT INDEXED WHERE name = ?", name):
                raise self._damaged("its index of names is", REPAIR)
            self._is_index_checked = True
        return person

    def name(self, person: int) -> str:
        return self._value("SELECT name FROM people WHERE id = ?", person)

    def names(self) -> dict[int, str]:
        return dict(self._checked("SELECT * FROM people ORDER BY id", (), "its names are", RESTORE))

    def has_people(self) -> bool:
        return bool(self._value("SELECT 1 FROM people LIMIT 1"))

    def add_person(self, name: str) -> int:
        if (person := self.person(name)) is None:
            person = self._fresh_id("last_person")
            self.rename(person, name)
        return person

    def rename(self, person: int, name: str) -> None:
        self._replace("people", [(person, name)])

    def head_count(self) -> list[tuple[str, int, int]]:
        """Each person's name, pictures, and how many of those were learned."""
        counts = self._run(
            "SELECT person, count(*), sum(kind = 'learned') FROM pictures WHERE person GROUP BY person"
        ).fetchall()
        names = self.names()
        if names.keys() != {person for person, _, _ in counts}:
            raise self._damaged("its list of pictures is", REPAIR)
        return [(names[person], pictures, learned) for person, pictures, learned in counts]

    def drop_people_without_pictures(self) -> list[int]:
        """Returns their ids."""
        gone = self._run(
            "SELECT id FROM people WHERE NOT EXISTS (SELECT 1 FROM pictures WHERE person = people.id)"
        ).fetchall()
        self._run_many("DELETE FROM people WHERE id = ?", gone)
        self._run_many("DELETE FROM templates WHERE person = ?", gone)
        return [person for (person,) in gone]

    def templates(self) -> list[StoredTemplate]:
        """Everybody's, by id."""
        rows = self._checked("SELECT * FROM templates ORDER BY person", (), "its model is", REPAIR)
        return list(map(StoredTemplate._make, rows))

    def save_templates(self, templates: Iterable[tuple[int, int, np.ndarray]]) -> None:
        """Store (person, number of pictures, rows)."""
        self._replace(
            "templates", ((person, count, len(rows), rows.tobytes()) for person, count, rows in templates)
        )

    def pictures(self, **equal: object) -> list[StoredPicture]:
        """The records whose columns have these values, in the order of their digests."""
        condition = " AND ".join(f"{column} = ?" for column in equal) or "1"
        query = f"SELECT * FROM pictures WHERE {condition}"
        rows = self._checked(query, tuple(equal.values()), "its list of pictures is", RESTORE)
        return sorted(map(StoredPicture._make, rows), key=lambda picture: picture.digest)

    def add_picture(self, picture: StoredPicture) -> None:
        self._replace("pictures", [picture])

    def add_parts(self, parts: Mapping[Part, bytes]) -> int:
        """Store a picture's parts under an id that was never used before."""
        picture = self._fresh_id("last_id")
        for part, content in parts.items():
            self._replace(part, [(picture, content)])
        return picture

    def part(self, part: Part, picture: int) -> bytes | None:
        """None if the picture has no such part. A crop is never missing."""
        row = self._run(f"SELECT content, checksum FROM {part} WHERE id = ?", (picture,)).fetchone()
        if row and row[1] == checksum(picture, row[0]):
            return row[0]
        if row or part == "crops":
            raise self.damaged_picture(picture, is_lost=part == "crops")
        return None

    def save_part(self, part: Part, picture: int, content: bytes) -> None:
        self._replace(part, [(picture, content)])

    def clear_part(self, part: Part) -> None:
        self._run(f"DELETE FROM {part}")

    def damaged_picture(self, picture: int, *, is_lost: bool) -> DamageError:
        name = self._value(
            "SELECT name FROM people JOIN pictures ON person = people.id AND pictures.id = ?", picture
        )
        what = f"picture {picture} of {name} is" if name else f"picture {picture} is"
        erase = f", or erase it with `eigenfaces forget --picture {picture}`"
        return self._damaged(what, RESTORE + erase if is_lost else REPAIR)

    def crops(self, ids: Sequence[int], shape: tuple[int, ...]) -> np.ndarray:
        """The crops (n, h, w) with these ids."""
        crops = np.empty((len(ids), *shape), np.uint8)
        for crop, picture in zip(crops, ids, strict=True):
            if len(pixels := self.part("crops", picture) or b"") != crop.size:
                raise self.damaged_picture(picture, is_lost=True)
            crop[:] = np.frombuffer(pixels, np.uint8).reshape(shape)
        return crops

    def remove_pictures(self, ids: Iterable[int]) -> None:
        """Drop pictures, staged or not, with all their parts."""
        keys = [(picture,) for picture in ids]
        for table in ("pictures", "staged", *PARTS):
            self._run_many(f"DELETE FROM {table} WHERE id = ?", keys)

    def stage(self, picture: int, name: str, stamp: bytes, picture_digest: bytes) -> None:
        """Mark stored parts as those of an unfinished enrolment; `stamp` stands for its name and file."""
        self._run("INSERT INTO staged VALUES (?, ?, ?, ?)", (picture, name, stamp, picture_digest))

    def staged(self, stamp: bytes) -> tuple[int, bytes] | None:
        """The id and digest of a staged picture."""
        return self._run("SELECT id, digest FROM staged WHERE stamp = ?", (stamp,)).fetchone()

    def staged_ids(self, name: str | None = None) -> list[int]:
        return [
            found for (found,) in self._run("SELECT id FROM staged WHERE name = ifnull(?, name)", (name,))
        ]

    def staged_stamps(self) -> set[bytes]:
        return {stamp for (stamp,) in self._run("SELECT stamp FROM staged")}

    def clear_staged(self, ids: Iterable[int]) -> None:
        """End the staging of these pictures, dropping those that were not enrolled."""
        ids = list(ids)
        self._run_many("DELETE FROM staged WHERE id = ?", [(picture,) for picture in ids])
        self.remove_pictures(i for i in ids if not self._value("SELECT 1 FROM pictures WHERE id = ?", i))

    def rename_staged(self, name: str, to: str) -> None:
        self._run("UPDATE staged SET name = ? WHERE name = ?", (to, name))

    def check_counts(self) -> None:
        """Raise if a person or a picture has been lost since the last change."""
        for table in _COUNTED:
            if self._value(f"SELECT count(*) FROM {table}") != self.settings().get(table, 0):
                raise self._damaged(f"its list of {table} is", RESTORE)

    def check_everything_but_crops(self) -> None:
        """Raise at any damage that a fit, which reads the crops, would not come across."""
        for table in set(TABLES) - {"crops"}:
            if self._value(f"PRAGMA integrity_check({table})") != "ok":
                raise self._damaged(f"its table of {table} is", REPAIR)
        for table in ("networks", "portraits", "places", "features"):
            for *columns, stored in self._run(f"SELECT * FROM {table}"):
                if stored != checksum(*columns):
                    raise self._damaged(f"its table of {table} is", REPAIR)

    def scrub(self) -> None:
        """Write every table that holds anything personal afresh.

        `secure_delete` zeroes a deleted row, but not the copies that page splits left behind. VACUUM would
        clear those, but cannot be part of this transaction. The connection keeps temporary tables in memory.
        """
        for table in TABLES:
            if table != "networks":
                self._run(f"CREATE TEMP TABLE kept AS SELECT * FROM {table}")
                self._run(f"DELETE FROM {table}")
                self._run(f"INSERT INTO {table} SELECT * FROM kept")
                self._run("DROP TABLE kept")

    def _content(self, table: str, key: object, what: str) -> bytes | None:
        row = self._run(f"SELECT rowid, checksum FROM {table} WHERE id = ?", (key,)).fetchone()
        if row is None:
            return None
        # Reading through a blob handle saves a copy of many megabytes.
        with self._connection.blobopen(table, "content", row[0], readonly=True) as blob:
            content = blob.read()
        if row[1] != checksum(key, content):
            raise self._damaged(what, REPAIR)
        return content

    def _save_content(self, table: str, key: object, content: bytes | None) -> None:
        self._run(f"DELETE FROM {table} WHERE id = ?", (key,))
        if content:
            self._replace(table, [(key, content)])

    def _replace(self, table: str, rows: Iterable[Sequence[object]]) -> None:
        for row in rows:
            self._run(f"REPLACE INTO {table} VALUES ({'?, ' * len(row)}?)", (*row, checksum(*row)))

    def _checked(self, query: str, parameters: Sequence[object], what: str, way_out: str) -> list[Any]:
        """The rows without their checksums."""
        rows = self._run(query, parameters).fetchall()
        if any(row[-1] != checksum(*row[:-1]) for row in rows):
            raise self._damaged(what, way_out)
        return [row[:-1] for row in rows]

    def _fresh_id(self, counter: str) -> int:
        settings = self.settings()
        settings[counter] = settings.get(counter, 0) + 1
        return settings[counter]

    def _value(self, query: str, *parameters: object) -> Any:
        row = self._run(query, parameters).fetchone()
        return row and row[0]

    def _damaged(self, what: str, way_out: str) -> DamageError:
        return (DamageError if way_out == REPAIR else LossError)(
            f"{self.location}: {what} damaged; {way_out}"
        )


def _settings_checksum(texts: Mapping[str, str]) -> str:
    return str(checksum(*sorted(f"{key}={text}" for key, text in texts.items())))
