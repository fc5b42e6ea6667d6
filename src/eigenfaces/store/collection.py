"""The faces of a scanned photo collection, and every query on them."""

import json
import os
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from typing import Any, Literal, NamedTuple

from eigenfaces.store import collection_photos
from eigenfaces.store.checksums import checksum

SCHEMA = (
    *collection_photos.SCHEMA,
    "CREATE TABLE collection_state (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE faces (id INTEGER PRIMARY KEY, photo INTEGER NOT NULL, x INTEGER NOT NULL,"
    " y INTEGER NOT NULL, width INTEGER NOT NULL, height INTEGER NOT NULL, is_sure INTEGER NOT NULL,"
    " is_judged INTEGER NOT NULL DEFAULT 0, person INTEGER, score REAL, resembles INTEGER, cluster INTEGER,"
    " picture INTEGER, tag TEXT, tag_digest BLOB)",
    "CREATE TABLE face_features (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, content BLOB NOT NULL,"
    " checksum INTEGER NOT NULL)",
    "CREATE TABLE face_thumbnails (id INTEGER PRIMARY KEY, content BLOB NOT NULL, checksum INTEGER NOT NULL)",
    "CREATE TABLE verdicts (face INTEGER NOT NULL, person INTEGER NOT NULL, kind TEXT NOT NULL,"
    " PRIMARY KEY (face, person))",
    "CREATE TABLE erased_faces (photo INTEGER NOT NULL, x INTEGER NOT NULL, y INTEGER NOT NULL,"
    " width INTEGER NOT NULL, height INTEGER NOT NULL)",
    "CREATE INDEX erased_faces_by_photo ON erased_faces (photo)",
    "CREATE INDEX faces_by_photo ON faces (photo)",
    "CREATE INDEX faces_by_person ON faces (person, cluster)",
    "CREATE INDEX faces_to_judge ON faces (photo) WHERE NOT is_judged",
    "CREATE INDEX faces_with_tags ON faces (tag_digest) WHERE tag_digest NOT NULL",
)

# What the user said about a face being a person: they confirmed it ("yes"), rejected it ("no"), named its
# group ("group") or named it in another program ("tag"). A face has at most one verdict that is not "no".
Verdict = Literal["yes", "no", "group", "tag"]

# A face's cluster is NULL until it has been clustered, and then a group's id or one of these.
NO_GROUP, KEPT_OUT = 0, -1

# The faces whose photos have not gone missing.
_SHOWN = "faces JOIN photos ON photos.id = photo AND lost IS NULL"


class StoredFace(NamedTuple):
    id: int
    photo: int
    x: int
    y: int
    width: int
    height: int
    is_sure: bool  # a detector vouches for it
    person: int | None
    score: float | None
    cluster: int | None
    picture: int | None  # the gallery's picture that was enrolled from it

    @property
    def box(self) -> list[int]:
        return [self.x, self.y, self.width, self.height]


class Answer(NamedTuple):
    """The outcome of judging one face."""

    face: int
    person: int | None
    score: float | None
    resembles: int | None  # whom `identify` would name; forgetting that person erases this face too


class FaceCount(NamedTuple):
    """The faces of one person or group."""

    id: int
    faces: int
    cover: int  # the face that shows them best


_COLUMNS = ", ".join(f"faces.{column}" for column in StoredFace._fields)


class Collection:
    """The collection's tables, inside one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.photos = collection_photos.Photos(connection)
        self._run, self._run_many = connection.execute, connection.executemany

    def state(self, key: str) -> Any:
        row = self._run("SELECT value FROM collection_state WHERE key = ?", (key,)).fetchone()
        return row and json.loads(row[0])

    def save_state(self, key: str, value: object) -> None:
        self._run("REPLACE INTO collection_state VALUES (?, ?)", (key, json.dumps(value)))

    def fresh_ids(self, counter: Literal["photo", "face", "group"], count: int = 1) -> range:
        """Ids that were never used before."""
        last = self.state(f"last {counter}") or 0
        self.save_state(f"last {counter}", last + count)
        return range(last + 1, last + count + 1)

    def signature(self) -> str:
        """What tells this gallery's regions in a sidecar from another's. It is drawn for the first photo."""
        return self.state("signature")

    def add_photo(self, digest: bytes, geometry: collection_photos.Geometry) -> int:
        [photo] = self.fresh_ids("photo")
        if photo == 1:
            self.save_state("signature", os.urandom(8).hex())
        self.photos.add(photo, digest, geometry)
        return photo

    def expired_photos(self, before: int) -> list[int]:
        """Those that went missing before this time, and have no confirmed, rejected or erased face."""
        rows = self._run(
            "SELECT id FROM photos WHERE lost < ? AND NOT EXISTS (SELECT 1 FROM faces JOIN verdicts"
            " ON face = faces.id WHERE photo = photos.id AND kind IN ('yes', 'no'))"
            " AND id NOT IN (SELECT photo FROM erased_faces)",
            (before,),
        )
        return [photo for (photo,) in rows]

    def is_empty(self) -> bool:
        return not self._run("SELECT 1 FROM photos LIMIT 1").fetchone()

    def count(self) -> int:
        return self._run(f"SELECT count(*) FROM {_SHOWN}").fetchone()[0]

    def add_face(self, face: int, photo: int, box: Sequence[int], is_sure: bool, thumbnail: bytes) -> None:
        self._run(
            "INSERT INTO faces (id, photo, x, y, width, height, is_sure) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (face, photo, *map(int, box), bool(is_sure)),
        )
        self._run(
            "INSERT INTO face_thumbnails VALUES (?, ?, ?)", (face, thumbnail, checksum(face, thumbnail))
        )

    def remove_faces(self, faces: Iterable[int]) -> None:
        keys = [(face,) for face in faces]
        self._run_many("DELETE FROM verdicts WHERE face = ?", keys)
        for table in ("faces", "face_features", "face_thumbnails"):
            self._run_many(f"DELETE FROM {table} WHERE id = ?", keys)

    def thumbnail(self, face: int) -> bytes | None:
        """None if it is missing or damaged."""
        query = "SELECT content, checksum FROM face_thumbnails WHERE id = ?"
        row = self._run(query, (_in_range(face),)).fetchone()
        return row[0] if row and row[1] == checksum(face, row[0]) else None

    def features(self, faces: Sequence[int], kind: str) -> dict[int, bytes]:
        """Leaves out those that are of another kind, or damaged."""
        rows = self._run(
            "SELECT face_features.id, content, checksum FROM json_each(?) AS wanted"
            " CROSS JOIN face_features ON face_features.id = wanted.value WHERE kind = ?",
            (json.dumps(faces), kind),
        )
        return {face: content for face, content, stored in rows if stored == checksum(face, kind, content)}

    def save_features(self, face: int, kind: str, content: bytes) -> None:
        row = face, kind, content
        self._run("REPLACE INTO face_features VALUES (?, ?, ?, ?)", (*row, checksum(*row)))

    def face(self, face: int) -> StoredFace | None:
        return next(iter(self._faces(f"{_SHOWN} WHERE faces.id = ?", face)), None)

    def faces_in(self, photo: int) -> list[StoredFace]:
        return self._faces("faces WHERE photo = ? ORDER BY id", photo)

    def faces_of(self, person: int, offset: int = 0, limit: int = -1) -> list[StoredFace]:
        """The best score first."""
        query = f"{_SHOWN} WHERE person = ? ORDER BY score DESC, faces.id LIMIT ? OFFSET ?"
        return self._faces(query, person, limit, offset)

    def unnamed_in(self, group: int, offset: int = 0, limit: int = -1) -> list[StoredFace]:
        query = f"{_SHOWN} WHERE person IS NULL AND cluster = ? ORDER BY faces.id LIMIT ? OFFSET ?"
        return self._faces(query, group, limit, offset)

    def members_of(self, group: int) -> list[StoredFace]:
        """A group's faces, with those that have been named since it was formed."""
        return self._faces(f"{_SHOWN} WHERE cluster = ? ORDER BY faces.id", group)

    def unnamed(self) -> list[StoredFace]:
        """The faces that may be grouped."""
        return self._faces(f"{_SHOWN} WHERE person IS NULL AND cluster IS NOT ? ORDER BY faces.id", KEPT_OUT)

    def count_unnamed(self) -> tuple[int, int]:
        """How many faces have no name, and how many of those have never been clustered."""
        query = f"SELECT count(*), count(*) - count(cluster) FROM {_SHOWN} WHERE person IS NULL"
        return self._run(query).fetchone()

    def count_members_and_strangers(self) -> tuple[int, int]:
        """How many faces resemble somebody enrolled, and how many do not."""
        return self._run(f"SELECT count(resembles), count(*) - count(resembles) FROM {_SHOWN}").fetchone()

    def people(self) -> list[FaceCount]:
        """The most faces first."""
        return self._counts("person", "score", "person NOT NULL")

    def groups(self) -> list[FaceCount]:
        """Those with two or more unnamed faces, the most first."""
        counts = self._counts("cluster", "faces.width", f"person IS NULL AND cluster > {NO_GROUP}")
        return [count for count in counts if count.faces > 1]

    def save_clusters(self, clusters: Iterable[tuple[int, int | None]]) -> None:
        """Store (face, cluster)."""
        self._run_many("UPDATE faces SET cluster = ?2 WHERE id = ?1 AND cluster IS NOT ?2", clusters)

    def to_judge(self, photos: int) -> list[StoredFace]:
        """All faces of so many photos in which a face waits to be judged, photo by photo."""
        waiting = "SELECT DISTINCT photo FROM faces WHERE NOT is_judged LIMIT ?"
        return self._faces(f"faces WHERE photo IN ({waiting}) ORDER BY photo, id", photos)

    def count_to_judge(self) -> int:
        return self._run("SELECT count(*) FROM faces WHERE NOT is_judged").fetchone()[0]

    def judge_again(self) -> None:
        """Make every face wait, and drop verdicts on people who have left the gallery."""
        self._run("DELETE FROM verdicts WHERE person NOT IN (SELECT id FROM people)")
        self._run("UPDATE faces SET is_judged = 0 WHERE is_judged")

    def save_answers(self, answers: Iterable[Answer]) -> None:
        query = "UPDATE faces SET is_judged = 1, person = ?2, score = ?3, resembles = ?4 WHERE id = ?1"
        self._run_many(query, answers)

    def verdicts(self, faces: Sequence[int]) -> dict[int, dict[int, Verdict]]:
        """By face, and then by person."""
        found: dict[int, dict[int, Verdict]] = {}
        for face, person, kind in self._run(
            "SELECT face, person, kind FROM json_each(?) CROSS JOIN verdicts ON face = value",
            (json.dumps(faces),),
        ):
            found.setdefault(face, {})[person] = kind
        return found

    def save_verdicts(self, face: int, verdicts: dict[int, Verdict]) -> None:
        """Replace all verdicts on a face."""
        self._run("DELETE FROM verdicts WHERE face = ?", (face,))
        self._run_many("INSERT INTO verdicts VALUES (?, ?, ?)", ((face, *pair) for pair in verdicts.items()))
        self._run("UPDATE faces SET is_judged = 0 WHERE id = ?", (face,))

    def save_picture(self, face: int, picture: int | None) -> None:
        self._run("UPDATE faces SET picture = ? WHERE id = ?", (picture, face))

    def offer_tag(self, face: int, name: str) -> None:
        """Keep a name from another program until it is enrolled, unless the face has had it already."""
        query = "UPDATE faces SET tag = ?2, tag_digest = ?3 WHERE id = ?1 AND tag_digest IS NOT ?3"
        self._run(query, (face, name, _tag_digest(name)))

    def note_written_tags(self, names: Mapping[int, str]) -> None:
        """Remember the names that faces got in sidecars, in case another program drops our mark there."""
        rows = ((_tag_digest(name), face) for face, name in names.items())
        self._run_many("UPDATE faces SET tag_digest = ? WHERE id = ? AND tag IS NULL", rows)

    def waiting_tags(self) -> dict[int, str]:
        """The names that `offer_tag` keeps, by face."""
        return dict(
            self._run(f"SELECT faces.id, tag FROM {_SHOWN} WHERE tag_digest NOT NULL AND tag NOT NULL")
        )

    def clear_tags(self, faces: Iterable[int]) -> None:
        self._run_many("UPDATE faces SET tag = NULL WHERE id = ?", ((face,) for face in faces))

    def name_tagged(self, tag: str) -> str | None:
        """Today's name of the person whom a tag stood for when it was last met."""
        row = self._run(
            "SELECT name FROM faces JOIN verdicts ON face = faces.id AND kind = 'tag'"
            " JOIN people ON people.id = verdicts.person WHERE tag_digest = ? AND tag IS NULL LIMIT 1",
            (_tag_digest(tag),),
        ).fetchone()
        return row and row[0]

    def inherit(self, face: int, earlier: int) -> None:
        """Give a face of an edited photo all that was known of the same face before the edit."""
        self._run("INSERT INTO verdicts SELECT ?, person, kind FROM verdicts WHERE face = ?", (face, earlier))
        self._run(
            "UPDATE faces SET (cluster, picture, tag, tag_digest) ="
            " (SELECT cluster, picture, tag, tag_digest FROM faces WHERE id = ?) WHERE id = ?",
            (earlier, face),
        )

    def erase_person(self, person: int) -> int:
        """Remove the faces that were last judged to be a person's, and every verdict on them.

        Returns the number of faces. Their photos and boxes stay known, so that no scan brings them back.
        """
        # An interrupted scan may have left a face with their name from XMP, still to be enrolled.
        query = (
            "SELECT id FROM faces WHERE ifnull(person, resembles) = ?1"
            " OR (person IS NULL AND tag = (SELECT name FROM people WHERE id = ?1))"
        )
        faces = [face for (face,) in self._run(query, (person,))]
        self._run_many(
            "INSERT INTO erased_faces SELECT photo, x, y, width, height FROM faces WHERE id = ?",
            ((face,) for face in faces),
        )
        self.remove_faces(faces)
        self._run("DELETE FROM verdicts WHERE person = ?", (person,))
        self._run("UPDATE faces SET tag = NULL WHERE tag = (SELECT name FROM people WHERE id = ?)", (person,))
        return len(faces)

    def erased_boxes(self, photo: int) -> list[Sequence[int]]:
        return self._run("SELECT x, y, width, height FROM erased_faces WHERE photo = ?", (photo,)).fetchall()

    def note_erased(self, photo: int, box: Sequence[int]) -> None:
        self._run("INSERT INTO erased_faces VALUES (?, ?, ?, ?, ?)", (photo, *box))

    def move_person(self, old: int, new: int) -> None:
        """Merge two people. Where a face was rejected as one and given to the other, it keeps the name."""
        self._run("UPDATE OR REPLACE verdicts SET person = ? WHERE person = ? AND kind != 'no'", (new, old))
        self._run("UPDATE OR IGNORE verdicts SET person = ? WHERE person = ?", (new, old))
        self._run("DELETE FROM verdicts WHERE person = ?", (old,))
        self._run("UPDATE faces SET person = ? WHERE person = ?", (new, old))

    def _faces(self, source: str, *parameters: int) -> list[StoredFace]:
        rows = self._run(f"SELECT {_COLUMNS} FROM {source}", list(map(_in_range, parameters)))
        return list(map(StoredFace._make, rows))

    def _counts(self, key: str, best_by: str, condition: str) -> list[FaceCount]:
        # Beside max(), SQLite takes a bare column from the row that has the maximum.
        rows = self._run(
            f"SELECT {key}, count(*), faces.id, max({best_by}) FROM {_SHOWN} WHERE {condition}"
            f" GROUP BY {key} ORDER BY count(*) DESC, {key}"
        )
        return [FaceCount._make(row[:3]) for row in rows]


def _in_range(number: int) -> int:
    """The nearest integer that SQLite takes, so that a huge id or offset finds nothing."""
    return max(-(2**63), min(int(number), 2**63 - 1))


def _tag_digest(name: str) -> bytes:
    """Stands for a name that must not stay in the file once its person is forgotten."""
    return blake2b(name.encode(), digest_size=8).digest()
