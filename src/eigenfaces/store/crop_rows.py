"""A gallery's crops as a stack that is read on demand."""

import threading
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from eigenfaces.store.connection import connect
from eigenfaces.store.records import Records


class CropRows:
    """Reads inside the writer's transaction. A copy sent to a worker reads the committed file itself."""

    dtype = np.dtype(np.uint8)

    def __init__(self, source: Records | Path, ids: np.ndarray, crop_shape: tuple[int, ...]) -> None:
        self.shape = (len(ids), *crop_shape)
        self._source, self._ids, self._lock = source, ids, threading.Lock()

    def __len__(self) -> int:
        return len(self._ids)

    def __getitem__(self, index: slice | np.ndarray, /) -> np.ndarray:
        ids = self._ids[index].tolist()
        if isinstance(self._source, Records):
            with self._lock:
                return self._source.crops(ids, self.shape[1:])
        with closing(connect(self._source)) as connection:
            connection.execute("BEGIN")
            return Records(connection, self._source).crops(ids, self.shape[1:])

    def __reduce__(self) -> tuple[Any, ...]:
        location = self._source.location if isinstance(self._source, Records) else self._source
        return CropRows, (location, self._ids, self.shape[1:])
