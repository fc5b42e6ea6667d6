"""Copying what is whole out of a damaged gallery."""

import sqlite3
from contextlib import suppress

from eigenfaces.store.checksums import checksum
from eigenfaces.store.schema import TABLES

# Without these there is no gallery, so an error in reading them is final.
_ESSENTIAL = ("settings", "people", "pictures", "crops")
_REFITTED = ("model", "templates")
# A refit computes, fetches or does without what is damaged in these.
_REPLACEABLE = ("networks", "portraits", "places", "features")


def salvage(damaged: sqlite3.Connection, fresh: sqlite3.Connection) -> list[str]:
    """Fill an empty gallery from a damaged one. Returns the tables that lost rows which no refit restores."""
    losses = []
    for table in TABLES:
        if table in _ESSENTIAL:
            _copy(damaged, fresh, table)
        elif table in _REPLACEABLE:
            with suppress(sqlite3.DatabaseError):
                _copy(damaged, fresh, table)
        elif table not in _REFITTED:
            try:
                _copy(damaged, fresh, table)
            except sqlite3.DatabaseError:
                losses.append(table)
    return losses


def _copy(damaged: sqlite3.Connection, fresh: sqlite3.Connection, table: str) -> None:
    for row in damaged.execute(f"SELECT * FROM {table} NOT INDEXED"):
        if table not in _REPLACEABLE or row[-1] == checksum(*row[:-1]):
            fresh.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
