"""What a photo's new faces inherit from its old ones after the photo has been edited."""

from collections.abc import Iterator

import numpy as np

from eigenfaces.imaging.thumbnails import read_jpeg
from eigenfaces.library.areas import area_of
from eigenfaces.store.collection import Collection

# The thumbnails of one face before and after an edit of its photo correlate at least so well.
_SAME_SHOT = 0.93
# A forgotten face has no thumbnail, so its boxes must overlap this much.
_SAME_PLACE = 0.9


def erase_forgotten(collection: Collection, earlier: int, photo: int) -> int:
    """Remove the faces of an edited photo that lie just where forgotten ones did. Returns their number."""
    erased = [area_of(box, collection.photos.geometry(earlier)) for box in collection.erased_boxes(earlier)]
    geometry, count = collection.photos.geometry(photo), 0
    for face in collection.faces_in(photo):
        if any(area.overlap(area_of(face.box, geometry)) >= _SAME_PLACE for area in erased):
            collection.remove_faces([face.id])
            collection.note_erased(photo, face.box)
            count += 1
    return count


def carry_over_verdicts(collection: Collection, earlier: int, photo: int) -> None:
    """Match faces by their thumbnails, since boxes cannot tell an edit from a different photo."""

    def thumbnails(of: int) -> Iterator[tuple[int, np.ndarray]]:
        for face in collection.faces_in(of):
            if thumbnail := collection.thumbnail(face.id):
                image = np.atleast_3d(read_jpeg(thumbnail)).mean(axis=2).ravel()
                yield face.id, (image - image.mean()) / (image.std() + 1e-6)

    old = dict(thumbnails(earlier))
    for face, image in thumbnails(photo):
        alike = {other: (image * held).mean() for other, held in old.items() if held.shape == image.shape}
        if alike and alike[best := max(alike, key=alike.__getitem__)] >= _SAME_SHOT:
            collection.inherit(face, best)
            del old[best]
