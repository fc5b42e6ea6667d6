"""Who of a gallery's people appears in some photos and clips, and how many others do."""

import csv
import io
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from eigenfaces.errors import InputError, NotFoundError
from eigenfaces.gallery import Gallery
from eigenfaces.imaging.face import Face
from eigenfaces.imaging.video import is_clip
from eigenfaces.models.clustering import UNGROUPED
from eigenfaces.recognition.grouping import POOR, group_faces
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.matching import close_rate
from eigenfaces.recognition.reading import describe, detected_widths
from eigenfaces.recognition.snapshot import NOBODY_YET, Snapshot
from eigenfaces.runtime.progress import Progress
from eigenfaces.sources.clutter import lies_in_clutter
from eigenfaces.sources.inputs import Failure, Images, each_image
from eigenfaces.sources.walking import walk
from eigenfaces.wording import spreadsheet_text

if TYPE_CHECKING:
    from eigenfaces.video.tracks import Track

# The people whom learning opens are visitors until somebody names them.
_STRANGER = re.compile(r"Stranger \d+")


class Row(NamedTuple):
    """One member. The last three are the best evidence, and None for somebody absent."""

    name: str
    status: Literal["present", "unsure", "absent"]
    score: float | None = None
    file: str | None = None
    time: float | None = None  # seconds into a clip


@dataclass
class Attendance:
    rows: list[Row]
    visitors: int  # an estimate: the different people among the other clear faces
    unclear: int = 0  # faces that are too small or poor to say anything of
    failures: list[Failure] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return {
            "rows": [row._asdict() for row in self.rows],
            "visitors": self.visitors,
            "unclear": self.unclear,
        }

    def to_csv(self) -> str:
        """With a header. No name or file becomes a spreadsheet's formula."""
        writer = csv.writer(text := io.StringIO())
        writer.writerow(Row._fields)
        for name, status, score, file, time in self.rows:
            name, file = spreadsheet_text(name), spreadsheet_text(file or "")
            writer.writerow([name, status, score and round(score, 4), file, time and round(time, 2)])
        return text.getvalue()

    def to_csv_bytes(self) -> bytes:
        """In UTF-8, with a byte order mark where Excel would otherwise garble a name."""
        text = self.to_csv()
        return text.encode("ascii" if text.isascii() else "utf-8-sig", "replace")


class _Sighting(NamedTuple):
    """A face of a photo, or a track."""

    name: str | None
    close_to: str | None
    score: float
    file: str | None
    time: float | None
    face: Face
    features: np.ndarray | None


def attendance(gallery: Gallery, sources: Images, *, progress: Progress | None = None) -> Attendance:
    """Take attendance from photos, clips, and folders of either."""
    if not gallery.snapshot().names:
        raise NotFoundError(NOBODY_YET)
    given, tracks, failures = list(each_image(sources)), list["Track"](), []
    clips = [clip for source in given for clip in _clips_in(source)]
    pictures = [source for source in given if not is_clip(source) and not _holds_only_clips(source)]
    matches = list(gallery.identify_all(pictures, progress=progress)) if pictures else []
    for clip in clips:
        try:
            tracks += gallery.watch(clip, progress=progress)
        except InputError as error:
            failures.append(Failure(clip, str(error)))
    result = roll_call(gallery.snapshot(), matches, tracks)
    result.failures += failures
    if result.failures and len(result.failures) == len(matches) + len(clips) and not tracks:
        # Nothing could be read, so a list on which everybody is absent would be a wrong answer.
        raise InputError("; ".join(failure.message for failure in result.failures[:5]))
    return result


def roll_call(snapshot: Snapshot, matches: Sequence[Match], tracks: "Sequence[Track]" = ()) -> Attendance:
    """The attendance that these answers of a gallery show."""
    identity = snapshot.likeness_extractor.identity
    sightings = [
        _Sighting(
            match.name,
            match.nearest if match.is_close else None,
            match.score or 0,
            match.file,
            None,
            match.face,
            match.features.get(identity),
        )
        for match in matches
        if match.face and match.outcome in ("known", "unknown")
    ]
    sightings += [_sighting_of(snapshot, track) for track in tracks]
    rows = {
        name: Row(name, "absent")
        for name in sorted(snapshot.names, key=str.casefold)
        if not _STRANGER.fullmatch(name)
    }
    evidence = {}
    # From the weakest sighting to the strongest, so that each person's row ends with their best.
    for index, seen in sorted(enumerate(sightings), key=lambda each: (bool(each[1].name), each[1].score)):
        if (name := seen.name or seen.close_to) and name in rows:
            rows[name] = Row(name, "present" if seen.name else "unsure", seen.score, seen.file, seen.time)
            evidence[name] = index
    members = {index for index, seen in enumerate(sightings) if seen.name in rows} | set(evidence.values())
    failures = [Failure(match.file or "", match.message) for match in matches if match.message]
    return Attendance(list(rows.values()), *_count_others(snapshot, sightings, members), failures)


def _sighting_of(snapshot: Snapshot, track: "Track") -> _Sighting:
    close_to = None
    if not (track.name or track.is_poor) and snapshot.framing and track.nearest in snapshot.names:
        features = describe(snapshot.recogniser.extractor, snapshot.framing, [track.face])
        lenient = snapshot.thresholds_for(features, close_rate(snapshot))
        close_to = track.nearest if track.score >= lenient[0, snapshot.index(track.nearest)] else None
    return _Sighting(track.name, close_to, track.score, track.file, track.face_time, track.face, None)


def _count_others(snapshot: Snapshot, sightings: Sequence[_Sighting], members: set[int]) -> tuple[int, int]:
    """The visitors, and the unclear faces. A face that groups with a member's is that member's."""
    framing, extractor = snapshot.framing, snapshot.likeness_extractor
    if not (framing and len(sightings) > len(members)):
        return 0, 0
    features = [
        describe(extractor, framing, [seen.face])[0] if seen.features is None else seen.features
        for seen in sightings
    ]
    # The faces of one photo are different people. The tracks of one clip need not be.
    places: dict[object, int] = {}
    photos = [
        places.setdefault(seen.file if seen.file and seen.time is None else index, index)
        for index, seen in enumerate(sightings)
    ]
    widths = detected_widths([seen.face for seen in sightings])
    groups = group_faces(extractor, np.array(features), np.array(photos), widths, caution=0).tolist()
    with_members = {groups[index] for index in members if groups[index] >= 0}
    others = [group for index, group in enumerate(groups) if not (index in members or group in with_members)]
    visitors = len({group for group in others if group >= 0}) + others.count(UNGROUPED)
    return visitors, others.count(POOR)


def _clips_in(source: Any) -> Iterator[str]:
    if is_clip(source):
        yield os.fspath(source)
    elif isinstance(source, str | os.PathLike):
        visible = (
            found for found in walk(source) if found.kind == "other" and not lies_in_clutter(found.parts)
        )
        yield from (found.path for found in visible if is_clip(found.path))


def _holds_only_clips(source: Any) -> bool:
    """Whether it is a folder that `identify` would refuse for holding no picture."""
    return any(_clips_in(source)) and not any(found.kind == "picture" for found in walk(source))
