"""From gallery format 1 to format 2, inside the caller's transaction."""

import json
import sqlite3
from pathlib import Path
from typing import Any

from eigenfaces.store.checksums import checksum
from eigenfaces.store.records import Records, digest
from eigenfaces.store.schema import lay_out

FORMAT_1_SCHEMA = (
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
_OLD_TABLES = [statement.split()[2] for statement in FORMAT_1_SCHEMA if statement.startswith("CREATE TABLE")]

_COPIES = (
    "INSERT INTO people SELECT *, checksum(id, name) FROM old_people",
    "INSERT INTO pictures SELECT *, checksum(id, kind, person, digest, source, revision) FROM old_pictures",
    "INSERT INTO staged SELECT * FROM old_staged",
    "INSERT INTO networks SELECT *, checksum(name, content) FROM old_files WHERE name = 'detector'",
    # A crop that no longer matches its digest is kept, with a checksum that marks it as damaged.
    "INSERT INTO crops SELECT *, iif(digest(pixels) IN (SELECT digest FROM pictures UNION"
    " SELECT digest FROM staged), checksum(id, pixels), -1) FROM old_crops",
)


def migrate_format_1(connection: sqlite3.Connection, location: Path) -> Records:
    """Keep the settings, people, crops and detector. The model is dropped, for the caller to fit anew."""
    run = connection.execute
    connection.create_function("checksum", -1, checksum)
    connection.create_function("digest", 1, digest)
    settings = {key: json.loads(value) for key, value in run("SELECT key, value FROM settings")}
    for index in ("pictures_by_person", "pictures_by_digest"):
        run(f"DROP INDEX {index}")
    for table in _OLD_TABLES:
        run(f"ALTER TABLE {table} RENAME TO old_{table}")
    lay_out(connection)
    for statement in _COPIES:
        run(statement)
    for table in _OLD_TABLES:
        run(f"DROP TABLE old_{table}")
    records = Records(connection, location)
    records.save_settings(migrated_settings(settings) | {"last_person": max(records.names(), default=0)})
    records.seal()
    return records


def migrated_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Format 1's settings, without a raw threshold for `local`, which returns to its false-accept rate.

    Its scores are higher now, so the old threshold would name strangers.
    """
    return settings | {"threshold": None} if settings.get("method") == "local" else settings
