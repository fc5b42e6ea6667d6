"""The scanned photos, and the files that hold them. Copies of a file are one photo."""

import os
import sqlite3
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

SCHEMA = (
    # `lost` is the time at which a photo's last file was found missing.
    "CREATE TABLE photos (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, width INTEGER NOT NULL,"
    " height INTEGER NOT NULL, orientation INTEGER NOT NULL, lost INTEGER)",
    # Paths are bytes, since a file's name need not be valid Unicode.
    "CREATE TABLE photo_files (id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, photo INTEGER NOT NULL,"
    " stamp TEXT NOT NULL, sidecar_stamp TEXT NOT NULL, mount BLOB NOT NULL)",
    "CREATE INDEX photo_files_by_photo ON photo_files (photo)",
)


class Geometry(NamedTuple):
    """The upright picture's size, and the EXIF orientation (1 to 8) of the stored one."""

    width: int
    height: int
    orientation: int


class PhotoFile(NamedTuple):
    photo: int
    stamp: str  # changes when the file does
    sidecar_stamp: str
    mount: str  # the mount point of its disk


def photo_digest(content: bytes) -> bytes:
    """What tells photos apart. Most processors compute SHA-256 in hardware."""
    return sha256(content).digest()[:16]


class Photos:
    """The queries on photos and their files, inside one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._run, self._run_many = connection.execute, connection.executemany

    def count(self) -> int:
        return self._run("SELECT count(*) FROM photos WHERE lost IS NULL").fetchone()[0]

    def digests(self) -> set[bytes]:
        return {digest for (digest,) in self._run("SELECT digest FROM photos")}

    def digest(self, photo: int) -> bytes:
        return self._run("SELECT digest FROM photos WHERE id = ?", (photo,)).fetchone()[0]

    def with_digest(self, digest: bytes) -> int | None:
        row = self._run("SELECT id FROM photos WHERE digest = ?", (digest,)).fetchone()
        return row and row[0]

    def add(self, photo: int, digest: bytes, geometry: Geometry) -> None:
        self._run("INSERT INTO photos VALUES (?, ?, ?, ?, ?, NULL)", (photo, digest, *geometry))

    def geometry(self, photo: int) -> Geometry:
        query = "SELECT width, height, orientation FROM photos WHERE id = ?"
        return Geometry(*self._run(query, (photo,)).fetchone())

    def paths(self, photo: int) -> list[str]:
        """The files that hold a photo, in the order in which they were found."""
        rows = self._run("SELECT path FROM photo_files WHERE photo = ? ORDER BY id", (photo,))
        return [os.fsdecode(path) for (path,) in rows]

    def file(self, path: str) -> PhotoFile | None:
        query = "SELECT photo, stamp, sidecar_stamp, mount FROM photo_files WHERE path = ?"
        row = self._run(query, (os.fsencode(path),)).fetchone()
        return row and _file(*row)

    def files(self) -> dict[str, PhotoFile]:
        rows = self._run("SELECT path, photo, stamp, sidecar_stamp, mount FROM photo_files")
        return {os.fsdecode(row[0]): _file(*row[1:]) for row in rows}

    def save_file(self, path: str, file: PhotoFile) -> None:
        self._run(
            "INSERT INTO photo_files VALUES (NULL, ?1, ?2, ?3, ?4, ?5) ON CONFLICT (path)"
            " DO UPDATE SET photo = ?2, stamp = ?3, sidecar_stamp = ?4, mount = ?5",
            (os.fsencode(path), *file[:-1], os.fsencode(file.mount)),
        )
        self._run("UPDATE photos SET lost = NULL WHERE id = ? AND lost NOT NULL", (file.photo,))

    def remove_files(self, paths: Iterable[str]) -> None:
        self._run_many("DELETE FROM photo_files WHERE path = ?", ((os.fsencode(path),) for path in paths))

    def mark_lost(self, photos: Iterable[int], now: int) -> None:
        """Hide those of these photos that no file holds any more."""
        self._run_many(
            "UPDATE photos SET lost = ?1 WHERE id = ?2 AND lost IS NULL"
            " AND NOT EXISTS (SELECT 1 FROM photo_files WHERE photo = ?2)",
            ((now, photo) for photo in photos),
        )

    def remove(self, photo: int) -> None:
        self._run("DELETE FROM photos WHERE id = ?", (photo,))


def _file(photo: int, stamp: str, sidecar_stamp: str, mount: bytes) -> PhotoFile:
    return PhotoFile(photo, stamp, sidecar_stamp, os.fsdecode(mount))
