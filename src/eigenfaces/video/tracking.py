"""Following faces one frame at a time, by their place and their likeness."""

import math
from collections import deque
from collections.abc import Sequence
from itertools import count

from eigenfaces.features.extractor import Extractor
from eigenfaces.features.registry import likeness_extractor
from eigenfaces.imaging.face import Face
from eigenfaces.imaging.framing import Framing
from eigenfaces.recognition.reading import describe
from eigenfaces.video.tracklets import Description, Sighting, Tracklet, edges_of

FRAMES_PER_SECOND = 8
# A shorter track is a flicker of the detector, or too brief to judge.
LEAST_FRAMES = 3

# A face may be hidden for this long.
_GAP_SECONDS = 1.0
# It may move by this many of its widths: some between any two frames, and more with each second.
_JITTER_WIDTHS, _WIDTHS_PER_SECOND = 0.4, 3.0
# A face whose edges are this like those last described in its place is not described again for a while.
_REPEAT_COSINE, _REPEAT_SECONDS = 0.95, 0.5


class Tracker:
    """A face continues a tracklet that is within reach and alike. So a cut to somebody else starts another.

    Faces are compared by the gallery's extractor, or by local features where it has none but pixels.
    """

    def __init__(
        self, framing: Framing, extractor: Extractor | None, *, samples: int = 32, boxes: int | None = None
    ) -> None:
        """A tracklet keeps at most this many `samples` and of its last `boxes`."""
        self.framing = framing
        self.extractor = likeness_extractor(extractor)
        self.tracklets: list[Tracklet] = []  # those not yet ended, the oldest first
        self._samples, self._boxes, self._numbers = samples, boxes, count(1)

    def push(self, seconds: float, faces: Sequence[Face]) -> list[Tracklet]:
        """Add one frame's faces, and give the tracklet of each."""
        sightings = self._sightings(seconds, faces)
        # For each face, the tracklets that it could continue, and how well it fits them.
        fits = [
            {
                tracklet: likeness
                for tracklet in self.tracklets
                if _within_reach(tracklet, sighting.face, seconds)
                and (likeness := tracklet.likeness(sighting.description.vector)) >= self.extractor.same_shot
            }
            for sighting in sightings
        ]
        pairs = [(index, tracklet) for index, fit in enumerate(fits) for tracklet in fit]
        owners: dict[int, Tracklet] = {}
        for index, tracklet in sorted(pairs, key=lambda pair: -fits[pair[0]][pair[1]]):
            if index not in owners and tracklet not in owners.values():
                owners[index] = tracklet
        for index, sighting in enumerate(sightings):
            if index in owners:
                unclaimed = [each for each in fits[index] if each not in owners.values()]
                owners[index] = self._rejoined(owners[index], unclaimed)
            else:
                owners[index] = Tracklet(next(self._numbers), self._samples, deque(maxlen=self._boxes))
                self.tracklets.append(owners[index])
            owners[index].add(sighting)
        return [owners[index] for index in range(len(faces))]

    def pop_ended(self, seconds: float = math.inf) -> Tracklet | None:
        """Remove and give a tracklet whose face has been gone too long by this time, if there is one."""
        for tracklet in self.tracklets:
            if seconds - tracklet.end > _GAP_SECONDS:
                self.tracklets.remove(tracklet)
                return tracklet
        return None

    def _rejoined(self, tracklet: Tracklet, others: Sequence[Tracklet]) -> Tracklet:
        """A nod or a passing hand breaks a tracklet. A face that is like both parts joins them again."""
        for other in others:
            if other in self.tracklets and not other.overlaps(tracklet):
                tracklet, later = sorted((tracklet, other), key=lambda part: part.start)
                for sighting in later.samples:
                    tracklet.add(sighting)
                self.tracklets.remove(later)
        return tracklet

    def _sightings(self, seconds: float, faces: Sequence[Face]) -> list[Sighting]:
        edges = [edges_of(face.crop) for face in faces]
        descriptions = {
            index: tracklet.last.description
            for index, face in enumerate(faces)
            for tracklet in self.tracklets
            if seconds - tracklet.last.description.seconds < _REPEAT_SECONDS
            and _within_reach(tracklet, face, seconds)
            and edges[index] @ tracklet.last.description.edges >= _REPEAT_COSINE
        }
        if new := [index for index in range(len(faces)) if index not in descriptions]:
            features = describe(self.extractor, self.framing, [faces[index] for index in new])
            for index, row, vector in zip(new, features, self.extractor.vectors(features), strict=True):
                descriptions[index] = Description(seconds, row.copy(), vector.copy(), edges[index])
        return [Sighting(seconds, face, descriptions[index]) for index, face in enumerate(faces)]


def _within_reach(tracklet: Tracklet, face: Face, seconds: float) -> bool:
    (x, y, width, height), (new_x, new_y, new_width, new_height) = tracklet.last.face.box, face.box
    moved = math.dist((x + width / 2, y + height / 2), (new_x + new_width / 2, new_y + new_height / 2))
    reach = _JITTER_WIDTHS + _WIDTHS_PER_SECOND * (seconds - tracklet.end)
    return 0.5 < new_width / width < 2 and moved <= reach * width
