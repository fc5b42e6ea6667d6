"""Fitting an eigenspace."""

import numpy as np

from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.linalg.rows import Mapper, Rows


def fit_eigenspace(
    rows: Rows, components: int | float | None = None, *, memory: int | None = None, mapper: Mapper = map
) -> Eigenspace:
    """The principal directions of rows (n, d)."""
    n, d = rows.shape
    dtype = np.float64 if rows.dtype == np.float64 else np.float32
    centred = np.array(rows[:], dtype)
    mean = centred.mean(axis=0, dtype=np.float64).astype(dtype)
    centred -= mean
    small = (centred @ centred.T if n <= d else centred.T @ centred).astype(np.float64)
    values, vectors = np.linalg.eigh(small)
    values, vectors = values[::-1], vectors[:, ::-1]
    rank = min(n - 1, int((values > values[0] * 4 * np.finfo(dtype).eps).sum()))
    if components is None:
        k = int((values[:rank] >= values[:rank].mean()).sum()) if rank else 0
    elif isinstance(components, float):
        k = min(rank, int(np.searchsorted(values[:rank].cumsum(), components * np.trace(small))) + 1)
    else:
        k = min(rank, components)
    basis = vectors[:, :k].T.astype(dtype, order="C")
    if n <= d:
        basis = (basis / np.sqrt(values[:k, None]).astype(dtype)) @ centred
    basis *= np.sign(basis[np.arange(k), np.abs(basis).argmax(axis=1)])[:, None]
    return Eigenspace(mean, basis, values[:k] / max(n - 1, 1), n, float(np.trace(small)) / max(n - 1, 1))
