"""A gallery's crops, or its vectors, as the textbook's face spaces."""

import numpy as np

from eigenfaces.face_space import FaceSpace
from eigenfaces.recognition.snapshot import Snapshot

# For a space that the method does not itself use.
MOST_COMPONENTS = 200


def face_space(snapshot: Snapshot, name: str | None, n_components: int | float | None) -> FaceSpace:
    """Everybody's space, or one person's. By default it is the one that the method uses, if it uses one."""
    album, scorer, framing = snapshot.album, snapshot.recogniser.scorer, snapshot.framing
    people = range(len(snapshot.names)) if name is None else [snapshot.index(name)]
    if n_components is None and (framing is None or snapshot.recogniser.extractor.is_pixels):
        n_components = scorer.face_space_components(of_one_person=name is not None)
        if n_components is not None and (own := scorer.shared_space()):
            return FaceSpace(own, framing.size[::-1] if framing else own.mean.shape, n_components or None)
    read = album.crops_of if framing else album.features_of
    return FaceSpace.fit(np.concatenate([read(person) for person in people]), n_components or MOST_COMPONENTS)
