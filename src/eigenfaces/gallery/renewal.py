"""Enrolling a photo again whose face was cut by an earlier release or detector.

The two cuts differ a little, so the gallery would otherwise hold the photo twice.
"""

from functools import cache

import numpy as np

from eigenfaces.gallery.change import Change
from eigenfaces.store.records import StoredPicture
from eigenfaces.store.schema import PARTS

# The file may have changed since. Two cuts of one photo mostly correlate above 0.95.
_SAME_PHOTO = 0.7


class Renewal:
    """Puts new cuts in the place of earlier ones, within one change."""

    def __init__(self, change: Change) -> None:
        self._change, self._records = change, change.records
        self._earlier_cuts = cache(self._find_earlier_cuts)

    def offer(self, name: str, source: str, picture: int, digest: bytes) -> None:
        """If this person has an earlier cut of the stored `picture`, give it that picture's parts."""
        for held in (earlier_cuts := self._earlier_cuts(name)):
            if held.digest == digest or (held.source == source and self._is_recut(held, picture, digest)):
                for part in PARTS:
                    if content := self._records.part(part, picture):
                        self._records.save_part(part, held.id, content)
                self._records.add_picture(held._replace(digest=digest))
                self._change.must_refit = True
                earlier_cuts.remove(held)
                return

    def _find_earlier_cuts(self, name: str) -> list[StoredPicture]:
        """Only a face that today's detector found in its photo has its place stored."""
        framing, person = self._change.framing, self._records.person(name)
        if person is None or framing is None or framing.mode != "photos":
            return []
        own = self._records.pictures(person=person, kind="enrolled")
        return [held for held in own if not self._records.part("places", held.id)]

    def _is_recut(self, held: StoredPicture, picture: int, digest: bytes) -> bool:
        assert self._change.framing
        if self._records.pictures(digest=digest):
            return False
        crops = self._records.crops([held.id, picture], self._change.framing.size[::-1])
        return bool(np.corrcoef(crops.reshape(2, -1))[0, 1] >= _SAME_PHOTO)
