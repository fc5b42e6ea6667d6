"""Pictures on disk or in Pillow, as rows that are decoded when they are read."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.imaging.decode import load_picture, resize
from eigenfaces.sampling import thinned
from eigenfaces.sources.collect import collect

_SIZES_ASKED = 15


@dataclass(frozen=True)
class PictureRows:
    """Whole pictures in grey, scaled to `image_shape` (h, w). A shard pickles as its own paths alone."""

    pictures: Sequence[Any]
    image_shape: tuple[int, int]
    dtype = np.dtype(np.uint8)

    @classmethod
    def of(cls, items: Sequence[Any], image_shape: tuple[int, int] | None = None) -> Self:
        """From pictures, folders and lists. With no shape given, the commonest in a sample is taken."""
        paths = [item for item in items if isinstance(item, str | os.PathLike)]
        if len(paths) == len(items):
            listing = collect(paths)
            if listing.failures:
                raise InputError(listing.failures[0][1])
            # Absolute, since a worker has a working folder of its own.
            items = [str(entry.path.absolute()) for entry in listing.entries]
        if not items:
            raise InputError(f"{paths[0]}: holds no pictures")
        return cls(items, image_shape or _commonest_shape(items))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.pictures), self.image_shape[0] * self.image_shape[1]

    def shard(self, start: int, stop: int) -> Self:
        return replace(self, pictures=self.pictures[start:stop])

    def __getitem__(self, index: Any, /) -> np.ndarray:
        pictures = self.pictures[index]
        rows = np.empty((len(pictures), self.shape[1]), np.uint8)
        for row, item in zip(rows, pictures, strict=True):
            picture = load_picture(item)
            if picture.bare and picture.size[::-1] != self.image_shape:
                raise InputError(
                    f"an array of shape {picture.size[::-1]} is among images of shape {self.image_shape}"
                )
            row[:] = resize(picture.grey, self.image_shape[::-1]).ravel()
        return rows


def _commonest_shape(pictures: Sequence[Any]) -> tuple[int, int]:
    # Sorted, so that the order in which the pictures were given does not matter.
    ordered = sorted(pictures, key=lambda picture: str(getattr(picture, "size", picture)))
    sizes = Counter(load_picture(picture).size for picture in thinned(ordered, _SIZES_ASKED))
    width, height = min(sizes, key=lambda size: (-sizes[size], size))
    return height, width
