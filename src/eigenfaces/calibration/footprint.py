"""How much memory fitting a gallery takes, known before it starts."""

import numpy as np

from eigenfaces.errors import LimitError
from eigenfaces.linalg.rows import Rows
from eigenfaces.models.scorer import BATCH, Scorer
from eigenfaces.runtime.budget import in_words, machine_memory

_USUAL_SAMPLE_BYTES = 2 << 30
_SMALLEST_SAMPLE = 100
# The sample's features, those of the held-out pictures, a fold's copy, and the solver's work on that.
_SAMPLE_COPIES = 5
# Calibration makes its own models and templates, and storing them takes copies too.
_MODEL_COPIES, _TEMPLATE_COPIES, _BATCH_COPIES = 10, 6, 3


def affordable_sample(
    kind: type[Scorer],
    counts: np.ndarray,
    features: Rows,
    components: int | float | None,
    memory: int | None,
) -> int:
    """How many pictures the space can be fitted to, for people with `counts` (p,) rows like `features`."""
    length, total = features.shape[1], int(counts.sum())
    model, templates = kind.stored_numbers(
        counts, length, components if isinstance(components, int) else None
    )
    batch = min(total, BATCH) * length
    fixed = 4 * (_MODEL_COPIES * model + _TEMPLATE_COPIES * templates + _BATCH_COPIES * batch)
    each, fewest = _SAMPLE_COPIES * length * features.dtype.itemsize, min(total, _SMALLEST_SAMPLE)
    allowed = machine_memory() if memory is None else memory
    if allowed < fixed + fewest * each:
        raise LimitError(
            f"fitting {kind.name} to {total:,} pictures needs about {in_words(fixed + fewest * each)},"
            f" but may use {in_words(allowed)}; allow more memory, or use a smaller size or fewer components"
        )
    room = min(_USUAL_SAMPLE_BYTES, allowed - fixed) if memory is None else memory - fixed
    return max(fewest, min(kind.sample_size, room // each))
