"""A scanned face in a few kilobytes, and its features under whichever extractor the gallery has now."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.features.extractor import Extractor
from eigenfaces.imaging import portrait
from eigenfaces.imaging.decode import load_frame, resize
from eigenfaces.imaging.face import Face
from eigenfaces.imaging.framing import Framing
from eigenfaces.imaging.thumbnails import read_jpeg, small_jpeg
from eigenfaces.recognition.reading import describe
from eigenfaces.runtime.parallel import ordered_map
from eigenfaces.store.collection import Collection, StoredFace
from eigenfaces.store.faces import number_bytes

# With its rows and indices, a face must fit into 5 kB.
_FACE_BYTES, _CROP_BYTES = 4250, 1950
_THUMBNAIL_SIDE, _CROP_SIDE = 96, 112
# So many pixels of a portrait's margin are left out of its thumbnail.
_TRIM = 14
_MIDDLE = [portrait.SIDE // 4] * 2 + [portrait.SIDE // 2] * 2


class PackedFace(NamedTuple):
    box: list[int]
    is_sure: bool
    thumbnail: bytes
    content: bytes  # see `FacePacker.kind`


@dataclass(frozen=True)
class FacePacker:
    """Packs and unpacks faces for one gallery."""

    framing: Framing
    extractor: Extractor

    @property
    def kind(self) -> str:
        """What is stored for judging: the features, or a JPEG of the crop if they are quick to compute."""
        return self.extractor.identity if self.extractor.is_stored else "crop"

    def pack(self, faces: Sequence[Face]) -> list[PackedFace]:
        packed = []
        for face, content in zip(faces, self._contents(faces), strict=True):
            image = face.crop if face.portrait is None else face.portrait[_TRIM:-_TRIM, _TRIM:-_TRIM]
            thumbnail = small_jpeg(image, _THUMBNAIL_SIDE, _FACE_BYTES - len(content))
            packed.append(PackedFace(face.box, face.is_sure, thumbnail, content))
        return packed

    def features(self, contents: Sequence[bytes]) -> np.ndarray:
        """The features (n, d) of what was kept."""
        if self.extractor.is_stored:
            return np.frombuffer(b"".join(contents), "<f4").reshape(len(contents), -1)
        return np.concatenate(list(ordered_map(self._describe_crop, contents)))

    def widths(self, faces: Sequence[StoredFace]) -> list[int | None]:
        """Each detected face's width, and None for a picture taken whole, whose box starts at (0, 0)."""
        has_crops = self.framing.mode == "crops"
        return [None if has_crops and face.x == face.y == 0 else face.width for face in faces]

    def renewed_contents(self, collection: Collection, faces: Sequence[int]) -> dict[int, bytes]:
        """What is kept of each face. After damage or a new extractor, it comes from the thumbnail."""
        contents = collection.features(faces, self.kind)
        missing = {face: collection.thumbnail(face) for face in faces if face not in contents}
        if missing:
            # Load the networks on this thread, which may hold an in-memory gallery's only connection.
            _ = self.extractor.network, self.framing.detector_file
        for face, content in zip(missing, ordered_map(self._renew, missing.values()), strict=True):
            if content:
                contents[face] = content
                collection.save_features(face, self.kind, content)
        return contents

    def from_thumbnail(self, thumbnail: bytes | None) -> Face | None:
        """The face, softer than in its photo. None if the thumbnail is lost or shows no face."""
        if thumbnail is None:
            return None
        image = read_jpeg(thumbnail)
        if image.ndim == 2:
            return Face([0, 0, *self.framing.size], resize(image, self.framing.size))
        inner = resize(image, (portrait.SIDE - 2 * _TRIM, portrait.SIDE - 2 * _TRIM))
        colour = np.pad(inner, ((_TRIM, _TRIM), (_TRIM, _TRIM), (0, 0)), "edge")
        with suppress(InputError):
            face = self.framing.face_at(load_frame(colour, "a thumbnail"), _MIDDLE, "crop")
            return replace(face, portrait=colour)
        return None

    def _renew(self, thumbnail: bytes | None) -> bytes | None:
        face = self.from_thumbnail(thumbnail)
        return self._contents([face])[0] if face else None

    def _contents(self, faces: Sequence[Face]) -> list[bytes]:
        if faces and self.extractor.is_stored:
            return list(map(number_bytes, describe(self.extractor, self.framing, faces)))
        return [small_jpeg(face.crop, _CROP_SIDE, _CROP_BYTES) for face in faces]

    def _describe_crop(self, content: bytes) -> np.ndarray:
        return self.extractor.describe(resize(read_jpeg(content), self.framing.size)[None])
