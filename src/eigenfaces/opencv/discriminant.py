"""Fisher's directions, at the lengths that OpenCV gives them.

OpenCV takes the eigenvectors of S_w⁻¹S_b from a Schur form and leaves them unnormalised: each stands at
distance 1 from the span of those before it on the form's diagonal. So its distances depend on the order
in which the QR iteration left the eigenvalues, and that order is worked out here.
"""

import numpy as np
from scipy.linalg import hessenberg

from eigenfaces.models.fisherfaces import discriminant

_EPSILON = np.finfo(float).eps
_SINGULAR = 1e-13
# With more people than this, rounding decides OpenCV's order, and a falling one is as near as any.
_MOST_PEOPLE = 64
# S_w⁻¹S_b has rank c − 1, so its Hessenberg form holds only rounding from a few rows past c.
_SPARE_ROWS = 10


def fisher_directions(weights: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ratios (r,) of S_b to S_w, falling, and their directions (k, r), for centred weights (n, k)."""
    _, classes = np.unique(labels, return_inverse=True)
    people, width = classes.max() + 1, weights.shape[1]
    rank = min(people - 1, width)
    # Unlike the textbook's, OpenCV's S_b weighs every person alike.
    means = np.array([weights[classes == person].mean(axis=0) for person in range(people)])
    spread = weights - means[classes]
    within = spread.T @ spread
    values, vectors = np.linalg.eigh(within)
    if not width or values[0] <= _SINGULAR * values[-1]:
        # With repeated or single pictures OpenCV's inverse fails silently, and its ratios are zero too.
        directions = discriminant(weights, labels, rank)
        return np.zeros(rank), directions / np.linalg.norm(directions, axis=0)
    whitening = vectors / np.sqrt(values)
    _, singular, right_vectors = np.linalg.svd(means @ whitening, full_matrices=False)
    directions = whitening @ right_vectors[:rank].T

    places = np.arange(rank)
    if people <= _MOST_PEOPLE:
        size = people + _SPARE_ROWS
        diagonal = _schur_diagonal(hessenberg(np.linalg.solve(within, means.T) @ means)[:size, :size])
        places = np.argsort(-diagonal, kind="stable")[:rank]
    # One null vector can come before the last direction: what is left of the first axis, where QR starts.
    null = np.eye(width)[0] - directions @ (within[0] @ directions)
    order = np.argsort([*places, min(set(range(rank + 1)) - set(places))])
    heights = np.abs(np.linalg.qr(np.column_stack([directions, null])[:, order]).R.diagonal())
    return singular[:rank] ** 2, directions / heights[np.argsort(order)[:rank]]


def _schur_diagonal(matrix: np.ndarray) -> np.ndarray:
    """A Hessenberg matrix's eigenvalues, where Francis's double-shift iteration leaves them.

    LAPACK chooses other shifts, and so ends in another order.
    """
    found, end = np.zeros(len(matrix)), len(matrix)
    for _ in range(30 * end):
        on_diagonal, below = np.abs(matrix.diagonal()[:end]), np.abs(matrix.diagonal(-1)[: end - 1])
        splits = np.flatnonzero(below <= _EPSILON * (on_diagonal[1:] + on_diagonal[:-1]))
        start = splits[-1] + 1 if len(splits) else 0
        block = matrix[start:end, start:end]
        if len(block) <= 2:
            rising = np.sort(np.linalg.eigvals(block).real)
            found[start:end] = rising[::-1] if block[0, 0] >= block[-1, -1] else rising
            if not (end := start):
                return found
            continue
        _francis_step(block)
    return -np.arange(len(matrix))  # no convergence: falling order


def _francis_step(block: np.ndarray) -> None:
    """One step in place, shifted by the eigenvalues of the last 2 × 2 corner."""
    (a, b), (c, d) = block[-2:, -2:].tolist()
    on, above, below = block.diagonal(), block.diagonal(1), block.diagonal(-1)
    # For each row at which the step could start, the first column of (H − s₁)(H − s₂) from there on.
    p = on[:-2] * (on[:-2] - a - d) + above[:-1] * below[:-1] + a * d - b * c
    q, r = below[:-1] * (on[:-2] + on[1:-1] - a - d), below[:-1] * below[1:]
    # It starts at the last row where doing so disturbs the rows above by no more than rounding.
    scale = np.abs(on[:-3]) + np.abs(on[1:-2]) + np.abs(on[2:-1])
    harmless = np.abs(below[:-2]) * (np.abs(q) + np.abs(r))[1:] < _EPSILON * np.abs(p[1:]) * scale
    row = int(np.flatnonzero(harmless).max(initial=-1)) + 1
    reflection = np.linalg.qr([[p[row]], [q[row]], [r[row]]], mode="complete")[0]
    three = slice(row, row + 3)
    block[three] = reflection.T @ block[three]
    block[:, three] = block[:, three] @ reflection
    block[row + 1 :, :row] = 0
    block[:] = hessenberg(block, check_finite=False)
