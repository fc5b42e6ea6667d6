"""The gallery's tables, and every query on them."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from eigenfaces.errors import StoreError

SCHEMA = (
    "CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE files (name TEXT PRIMARY KEY, content BLOB NOT NULL)",
    "CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE)",
    "CREATE TABLE templates (person INTEGER PRIMARY KEY, pictures INTEGER NOT NULL,"
    " height INTEGER NOT NULL, rows BLOB NOT NULL)",
    "CREATE TABLE pictures (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, person INTEGER,"
    " digest BLOB NOT NULL, source TEXT NOT NULL, revision INTEGER NOT NULL)",
    "CREATE TABLE staged (id INTEGER PRIMARY KEY, name TEXT NOT NULL, stamp BLOB NOT NULL UNIQUE,"
    " digest BLOB NOT NULL)",
    "CREATE TABLE crops (id INTEGER PRIMARY KEY, pixels BLOB NOT NULL)",
    "CREATE INDEX pictures_by_person ON pictures (person, digest)",
    "CREATE INDEX pictures_by_digest ON pictures (digest)",
)
_TABLES = [statement.split()[2] for statement in SCHEMA if statement.startswith("CREATE TABLE")]

# The first two belong to a person. A counter-example is nobody's; a sighting is a stranger who may recur.
Kind = Literal["enrolled", "learned", "counter-example", "sighting"]


class StoredPicture(NamedTuple):
    """One crop's record. `id` is also the key of its pixels."""

    id: int
    kind: Kind
    person: int | None
    digest: bytes
    source: str
    revision: int


class Records:
    """The tables, inside one transaction."""

    def __init__(self, connection: sqlite3.Connection, location: Path) -> None:
        self.location = location
        self._connection = connection
        self._run, self._run_many = connection.execute, connection.executemany

    def settings(self) -> dict[str, Any]:
        try:
            return {key: json.loads(value) for key, value in self._run("SELECT key, value FROM settings")}
        except ValueError as error:
            raise StoreError(f"{self.location}: its settings are damaged; restore it from a copy") from error

    def save_settings(self, values: Mapping[str, Any]) -> None:
        rows = [(key, json.dumps(value)) for key, value in values.items()]
        self._run_many("REPLACE INTO settings VALUES (?, ?)", rows)

    def file(self, name: str) -> bytes:
        """The stored `model` or `detector`; empty if there is none."""
        found = self._value("SELECT rowid FROM files WHERE name = ?", name)
        if found is None:
            return b""
        # Reading through a blob handle saves a copy of many megabytes.
        with self._connection.blobopen("files", "content", found, readonly=True) as blob:
            return blob.read()

    def save_file(self, name: str, content: bytes | None) -> None:
        self._run("DELETE FROM files WHERE name = ?", (name,))
        if content:
            self._run("INSERT INTO files VALUES (?, ?)", (name, content))

    def person(self, name: str) -> int | None:
        return self._value("SELECT id FROM people WHERE name = ?", name)

    def name(self, person: int) -> str:
        return self._value("SELECT name FROM people WHERE id = ?", person)

    def names(self) -> dict[int, str]:
        return dict(self._run("SELECT id, name FROM people"))

    def has_people(self) -> bool:
        return bool(self._value("SELECT 1 FROM people LIMIT 1"))

    def add_person(self, name: str) -> int:
        return self.person(name) or self._insert("INSERT INTO people (name) VALUES (?)", name)

    def rename(self, person: int, name: str) -> None:
        self._run("UPDATE people SET name = ? WHERE id = ?", (name, person))

    def move_pictures(self, person: int, to: int) -> None:
        self._run("UPDATE pictures SET person = ? WHERE person = ?", (to, person))
        self._drop_people_without_pictures()

    def head_count(self) -> list[tuple[str, int, int]]:
        """Each person's name, pictures, and how many of those were learned."""
        return self._run(
            "SELECT name, count(*), sum(kind = 'learned') FROM people JOIN pictures ON person = people.id"
            " GROUP BY person"
        ).fetchall()

    def templates(self) -> list[tuple[int, str, int, int, bytes]]:
        """Each person's id, name, number of pictures, and their template's height and bytes."""
        return self._run(
            "SELECT id, name, pictures, height, rows FROM templates JOIN people ON id = person ORDER BY id"
        ).fetchall()

    def save_templates(self, templates: Iterable[tuple[int, int, np.ndarray]]) -> None:
        """Store (person, number of pictures, rows)."""
        self._run_many(
            "REPLACE INTO templates VALUES (?, ?, ?, ?)",
            ((person, count, len(rows), rows.astype("<f4").tobytes()) for person, count, rows in templates),
        )

    def pictures(self, **equal: object) -> list[StoredPicture]:
        """The records whose columns have these values, in the order of their digests."""
        condition = " AND ".join(f"{column} = ?" for column in equal) or "1"
        found = self._run(f"SELECT * FROM pictures WHERE {condition} ORDER BY digest", tuple(equal.values()))
        return list(map(StoredPicture._make, found))

    def add_picture(self, picture: StoredPicture) -> None:
        self._run("REPLACE INTO pictures VALUES (?, ?, ?, ?, ?, ?)", picture)

    def remove_pictures(self, ids: Iterable[int]) -> None:
        """Drop records with their crops, and any person left with none."""
        self.remove_crops(ids)
        self._drop_people_without_pictures()

    def add_crop(self, crop: np.ndarray) -> int:
        """Store pixels under an id that was never used before."""
        fresh = int(self._value("SELECT value FROM settings WHERE key = 'last_id'") or 0) + 1
        self._run("REPLACE INTO settings VALUES ('last_id', ?)", (fresh,))
        return self._insert("INSERT INTO crops VALUES (?, ?)", fresh, crop.tobytes())

    def remove_crops(self, ids: Iterable[int]) -> None:
        keys = [(crop,) for crop in ids]
        for table in ("pictures", "staged", "crops"):
            self._run_many(f"DELETE FROM {table} WHERE id = ?", keys)

    def crops(self, ids: Sequence[int], shape: tuple[int, ...]) -> np.ndarray:
        """The crops (n, h, w) with these ids."""
        crops = np.empty((len(ids), *shape), np.uint8)
        for crop, crop_id in zip(crops, ids, strict=True):
            pixels = self._value("SELECT pixels FROM crops WHERE id = ?", crop_id)
            if not isinstance(pixels, bytes) or len(pixels) != crop.size:
                raise StoreError(f"{self.location}: picture {crop_id} is damaged; restore it from a copy")
            crop[:] = np.frombuffer(pixels, np.uint8).reshape(shape)
        return crops

    def stage(self, name: str, stamp: bytes, digest: bytes, crop: np.ndarray) -> None:
        """Keep a crop of an unfinished enrolment; `stamp` stands for its name and the file's state."""
        if not self.staged(stamp):
            self._run("INSERT INTO staged VALUES (?, ?, ?, ?)", (self.add_crop(crop), name, stamp, digest))

    def staged(self, stamp: bytes) -> tuple[int, bytes] | None:
        """The id and digest of a staged crop."""
        return self._run("SELECT id, digest FROM staged WHERE stamp = ?", (stamp,)).fetchone()

    def staged_ids(self, name: str | None = None) -> list[int]:
        return [crop for (crop,) in self._run("SELECT id FROM staged WHERE name = ifnull(?, name)", (name,))]

    def staged_stamps(self) -> set[bytes]:
        return {stamp for (stamp,) in self._run("SELECT stamp FROM staged")}

    def clear_staged(self, ids: Iterable[int]) -> None:
        """End the staging of these crops, dropping those that became nobody's picture."""
        keys = [(crop,) for crop in ids]
        self._run_many("DELETE FROM staged WHERE id = ?", keys)
        self._run_many(
            "DELETE FROM crops WHERE id = ? AND NOT EXISTS (SELECT 1 FROM pictures WHERE id = crops.id)", keys
        )

    def rename_staged(self, name: str, to: str) -> None:
        self._run("UPDATE staged SET name = ? WHERE name = ?", (to, name))

    def scrub(self) -> None:
        """Write every table afresh.

        `secure_delete` zeroes a deleted row, but not the copies that page splits left behind. VACUUM would
        clear those, but cannot be part of this transaction.
        """
        self._run("PRAGMA temp.secure_delete = ON")
        for table in _TABLES:
            self._run(f"CREATE TEMP TABLE kept AS SELECT * FROM {table}")
            self._run(f"DELETE FROM {table}")
            self._run(f"INSERT INTO {table} SELECT * FROM kept")
            self._run("DROP TABLE kept")

    def _drop_people_without_pictures(self) -> None:
        self._run("DELETE FROM people WHERE NOT EXISTS (SELECT 1 FROM pictures WHERE person = people.id)")
        self._run("DELETE FROM templates WHERE person NOT IN (SELECT id FROM people)")

    def _value(self, query: str, *parameters: object) -> Any:
        row = self._run(query, parameters).fetchone()
        return row and row[0]

    def _insert(self, statement: str, *parameters: object) -> int:
        return self._run(statement, parameters).lastrowid or 0
