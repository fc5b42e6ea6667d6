"""A gallery's crops as the textbook's face spaces."""

import numpy as np

from eigenfaces.face_space import FaceSpace
from eigenfaces.recognition.snapshot import Snapshot

# For a space that the method does not itself use.
MOST_COMPONENTS = 200


def face_space(snapshot: Snapshot, name: str | None, n_components: int | float | None) -> FaceSpace:
    """Everybody's space, or one person's. By default it has the components that a method on pixels keeps."""
    album, recogniser = snapshot.album, snapshot.recogniser
    people = range(len(snapshot.names)) if name is None else [snapshot.index(name)]
    read = album.crops_of if snapshot.framing else album.features_of
    if n_components is None:
        kept = (
            recogniser.scorer.face_space_components(of_one_person=name is not None)
            if recogniser.extractor.is_pixels
            else None
        )
        n_components = kept or MOST_COMPONENTS
    return FaceSpace.fit(np.concatenate([read(person) for person in people]), n_components)
