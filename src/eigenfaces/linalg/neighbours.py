"""Euclidean distances and nearest neighbours by matrix products."""

import numpy as np

_BLOCK_VALUES = 1 << 22
# For one query against so few values, plain subtraction beats the many small steps of `distances`.
_DIRECT_VALUES = 1 << 16


def distances(queries: np.ndarray, points: np.ndarray) -> np.ndarray:
    """All distances (n, m) between queries (n, k) and points (m, k)."""
    lengths = np.vecdot(queries, queries)[:, None] + np.vecdot(points, points)
    squared = lengths - 2 * (queries @ points.T)
    # ‖q‖² + ‖p‖² − 2q·p cancels for close pairs, which are the ones that matter: subtract those directly.
    lengths *= 1e5 * np.finfo(squared.dtype).eps
    rows, columns = np.nonzero(squared <= lengths)
    step = max(1, _BLOCK_VALUES // max(1, points.shape[1]))
    for start in range(0, len(rows), step):
        row, column = rows[start : start + step], columns[start : start + step]
        gaps = queries[row] - points[column]
        squared[row, column] = np.vecdot(gaps, gaps)
    return np.sqrt(squared, out=squared)


def group_distances(queries: np.ndarray, points: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each query's distance (n, p) to the nearest of `points[starts[i]:starts[i + 1]]`; none is empty."""
    result = np.empty((len(queries), len(starts) - 1), np.result_type(queries, points))
    for block in _query_blocks(queries, points):
        result[block] = np.minimum.reduceat(distances(queries[block], points), starts[:-1], axis=1)
    return result


def nearest(queries: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The index (n,) of each query's nearest point, and its distance (n,)."""
    if len(queries) == 1 and points.size <= _DIRECT_VALUES:
        gaps = points - queries
        squared = np.vecdot(gaps, gaps)
        index = squared.argmin(keepdims=True)
        return index, np.sqrt(squared[index])
    indices = np.empty(len(queries), np.intp)
    for block in _query_blocks(queries, points):
        indices[block] = distances(queries[block], points).argmin(axis=1)
    gaps = queries - points[indices]
    return indices, np.sqrt(np.vecdot(gaps, gaps))


def _query_blocks(queries: np.ndarray, points: np.ndarray) -> list[slice]:
    step = max(1, _BLOCK_VALUES // max(1, len(points)))
    return [slice(start, start + step) for start in range(0, len(queries), step)]
