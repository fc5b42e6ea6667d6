"""The tables of gallery format 2."""

import sqlite3
from typing import Literal, get_args

from eigenfaces.store import collection

FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"EIGF")

# What is kept of a picture, each in a table of its own under the picture's id.
Part = Literal["crops", "portraits", "places", "features"]
PARTS: tuple[Part, ...] = get_args(Part)

SCHEMA = (
    "CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, checksum INTEGER NOT NULL)",
    "CREATE TABLE pictures (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, person INTEGER,"
    " digest BLOB NOT NULL, source TEXT NOT NULL, revision INTEGER NOT NULL, checksum INTEGER NOT NULL)",
    "CREATE TABLE staged (id INTEGER PRIMARY KEY, name TEXT NOT NULL, stamp BLOB NOT NULL UNIQUE,"
    " digest BLOB NOT NULL)",
    "CREATE TABLE templates (person INTEGER PRIMARY KEY, pictures INTEGER NOT NULL,"
    " height INTEGER NOT NULL, rows BLOB NOT NULL, checksum INTEGER NOT NULL)",
    *(
        f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, content BLOB NOT NULL, checksum INTEGER NOT NULL)"
        for table in ("model", *PARTS)
    ),
    "CREATE TABLE networks (id TEXT PRIMARY KEY, content BLOB NOT NULL, checksum INTEGER NOT NULL)",
    "CREATE INDEX pictures_by_person ON pictures (person, digest)",
    "CREATE INDEX pictures_by_digest ON pictures (digest)",
    *collection.SCHEMA,
)
TABLES = [statement.split()[2] for statement in SCHEMA if statement.startswith("CREATE TABLE")]


def lay_out(connection: sqlite3.Connection) -> None:
    """Create the tables, and mark the file as a gallery of this format."""
    for statement in SCHEMA:
        connection.execute(statement)
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
