"""How much memory fitting a gallery takes, known before it starts."""

import numpy as np

from eigenfaces.errors import LimitError
from eigenfaces.models.method import BATCH, Method
from eigenfaces.runtime.budget import in_words, machine_memory

_USUAL_SAMPLE_BYTES = 2 << 30
_SMALLEST_SAMPLE = 100
# The sample's features, those of the held-out pictures, a fold's copy, and the solver's work on that.
_SAMPLE_COPIES = 5
# Calibration makes its own models and templates, and storing them takes copies too.
_MODEL_COPIES, _TEMPLATE_COPIES, _BATCH_COPIES = 10, 6, 3


def affordable_sample(
    kind: type[Method],
    counts: np.ndarray,
    crop_shape: tuple[int, ...],
    components: int | float | None,
    memory: int | None,
) -> int:
    """How many crops the space can be fitted to, for people with `counts` (p,) pictures each."""
    features, total = kind.describe(np.zeros((1, *crop_shape), np.uint8)), int(counts.sum())
    model, templates = kind.values(counts, features.size, components if isinstance(components, int) else None)
    batch = min(total, BATCH) * features.size
    fixed = 4 * (_MODEL_COPIES * model + _TEMPLATE_COPIES * templates + _BATCH_COPIES * batch)
    each, fewest = _SAMPLE_COPIES * features.nbytes, min(total, _SMALLEST_SAMPLE)
    allowed = machine_memory() if memory is None else memory
    if allowed < fixed + fewest * each:
        raise LimitError(
            f"fitting {kind.name} to {total:,} pictures needs about {in_words(fixed + fewest * each)},"
            f" but may use {in_words(allowed)}; allow more memory, or use a smaller size or fewer components"
        )
    room = _USUAL_SAMPLE_BYTES if memory is None else memory - fixed
    return max(fewest, min(kind.sample_size, room // each))
