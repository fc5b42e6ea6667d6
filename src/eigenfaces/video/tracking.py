"""Following faces one frame at a time, by their place and their likeness."""

import math
from collections import deque
from collections.abc import Collection, Sequence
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
# In a dissolve each frame is like the last. So a face is also compared with frames of this long ago, or
# with its tracklet's opening.
_DISSOLVE_SECONDS, _OPENING_SECONDS = 2.0, 0.4
# A fall in likeness, from the usual one between a tracklet's frames, that is more than noise.
_SUDDEN_FALL = 0.03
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
        fits = [self._fits(sighting) for sighting in sightings]
        pairs = [(index, tracklet) for index, fit in enumerate(fits) for tracklet in fit]
        owners: dict[int, Tracklet] = {}
        for index, tracklet in sorted(pairs, key=lambda pair: -fits[pair[0]][pair[1]]):
            if index not in owners and tracklet not in owners.values():
                owners[index] = tracklet
        for index, sighting in enumerate(sightings):
            if index in owners:
                owners[index] = self._rejoined(owners[index], sighting, fits[index], owners.values())
            else:
                owners[index] = Tracklet(next(self._numbers), self._samples, deque(maxlen=self._boxes))
                self.tracklets.append(owners[index])
            owners[index].add(sighting)
        in_view = [owners[index] for index in range(len(faces))]
        for tracklet in in_view:
            tracklet.companions.update(other for other in in_view if other is not tracklet)
        return in_view

    def pop_ended(self, seconds: float = math.inf) -> Tracklet | None:
        """Remove and give a tracklet whose face has been gone too long by this time, if there is one."""
        for tracklet in self.tracklets:
            if seconds - tracklet.end > _GAP_SECONDS:
                self.tracklets.remove(tracklet)
                return tracklet
        return None

    def _fits(self, sighting: Sighting) -> dict[Tracklet, float]:
        """The tracklets that a face could continue, with its likeness to each."""
        near = [each for each in self.tracklets if _within_reach(each, sighting.face, sighting.seconds)]
        likenesses = {tracklet: tracklet.likeness(sighting.description.vector) for tracklet in near}
        return {
            each: likeness for each, likeness in likenesses.items() if self._is_same(each, sighting, likeness)
        }

    def _is_same(self, tracklet: Tracklet, sighting: Sighting, likeness: float) -> bool:
        same_shot, same_track = self.extractor.same_shot, self.extractor.same_track
        if same_track is None:
            # In grainy footage these features never reach `same_shot`. A cut then shows as a sudden fall.
            return likeness >= min(same_shot, tracklet.steadiness() - _SUDDEN_FALL)
        earlier = max(sighting.seconds - _DISSOLVE_SECONDS, tracklet.start + _OPENING_SECONDS)
        return likeness >= same_shot and tracklet.likeness(sighting.description.vector, earlier) >= same_track

    def _rejoined(
        self,
        tracklet: Tracklet,
        sighting: Sighting,
        alike: Collection[Tracklet],
        claimed: Collection[Tracklet],
    ) -> Tracklet:
        """Join the parts of a tracklet that a nod or a passing hand broke: those that the face is `alike`.

        Features that change with the pose may find it unlike one part. For them it is enough that the part
        began later and is within reach.
        """
        for other in [each for each in self.tracklets if each not in claimed]:
            fills_gap = other.start > tracklet.start and _within_reach(other, sighting.face, sighting.seconds)
            is_part = other in alike or (self.extractor.same_track is None and fills_gap)
            if is_part and other not in tracklet.companions:
                tracklet, later = sorted((tracklet, other), key=lambda part: part.start)
                tracklet.absorb(later)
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
