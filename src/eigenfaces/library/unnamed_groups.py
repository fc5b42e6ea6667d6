"""The groups of a collection's unnamed faces. A group keeps its id for as long as it keeps its faces."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from eigenfaces.library.catalogue import Catalogue
from eigenfaces.recognition.grouping import group_faces
from eigenfaces.recognition.scanned_faces import FacePacker
from eigenfaces.runtime.progress import Progress
from eigenfaces.store.collection import NO_GROUP, Collection, StoredFace

# Between scans, faces are clustered anew only once this share of the unnamed ones has never been.
_UNCLUSTERED_SHARE = 0.1
_BATCH = 5000


@dataclass(frozen=True)
class _Features:
    """Rows that are unpacked as they are read."""

    packer: FacePacker
    contents: np.ndarray  # of bytes

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self.contents), self[:1].shape[1]

    @property
    def dtype(self) -> np.dtype:
        return np.dtype(np.float32)

    def __getitem__(self, index: slice | np.ndarray, /) -> np.ndarray:
        return self.packer.features(self.contents[index].tolist())


def update_groups(catalogue: Catalogue, progress: Progress | None = None) -> None:
    """Cluster the unnamed faces again, if a scan has added some or the gallery's features have changed."""
    database = catalogue.database
    with catalogue.current(progress) as records:
        collection = records.collection
        unnamed, unclustered = collection.count_unnamed()
        if not unnamed:
            return
        packer, earlier = catalogue.packer(), collection.state("grouped")
        state = [packer.kind, collection.state("faces at last scan")]
        may_wait = _UNCLUSTERED_SHARE * unnamed if earlier == state else 0
        has_same_features = earlier and earlier[0] == packer.kind
        if has_same_features and unclustered <= may_wait:
            return
        faces = collection.unnamed()
        packer = replace(packer, extractor=catalogue.writer.loader.snapshot().likeness_extractor)
    if progress:
        progress("Grouping", 0, len(faces))
    contents: dict[int, bytes] = {}
    for start in range(0, len(faces), _BATCH):
        with database.read() as records:
            contents |= records.collection.features(
                [face.id for face in faces[start : start + _BATCH]], packer.kind
            )
    whole = [face for face in faces if face.id in contents]
    labels = _cluster(packer, whole, [contents[face.id] for face in whole]) if whole else []
    with database.write() as records:
        collection = records.collection
        # Another program may have grouped them meanwhile, and shown its ids to somebody.
        if collection.state("grouped") == earlier:
            ids = _lasting_ids(collection, whole, labels)
            clusters = {face.id: ids.get(label, NO_GROUP) for face, label in zip(whole, labels, strict=True)}
            still_unnamed = {face.id for face in collection.unnamed()} & {face.id for face in faces}
            collection.save_clusters((face, clusters.get(face, NO_GROUP)) for face in still_unnamed)
            collection.save_state("grouped", state)


def _cluster(packer: FacePacker, faces: Sequence[StoredFace], contents: Sequence[bytes]) -> list[int]:
    features = _Features(packer, np.array(contents, object))
    return group_faces(
        packer.extractor, features, np.array([face.photo for face in faces]), packer.widths(faces)
    ).tolist()


def _lasting_ids(
    collection: Collection, faces: Sequence[StoredFace], labels: Sequence[int]
) -> dict[int, int]:
    """An id for each new group: that of an earlier group whose greater part it holds, or else a fresh one."""
    earlier = Counter(face.cluster for face in faces)
    shared = Counter((label, face.cluster) for face, label in zip(faces, labels, strict=True) if label >= 0)
    ids: dict[int, int] = {}
    for (label, old), count in shared.most_common():
        if old and 2 * count > earlier[old]:
            ids.setdefault(label, old)
    new = sorted({label for label, _ in shared} - ids.keys())
    return ids | dict(zip(new, collection.fresh_ids("group", len(new)), strict=True))
