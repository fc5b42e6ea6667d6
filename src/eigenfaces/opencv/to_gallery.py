"""An OpenCV model as a gallery's contents. A model keeps no pictures, so they are rebuilt from it."""

from collections import Counter
from collections.abc import Mapping
from math import isqrt

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.gallery.transfer import Crop, Transfer
from eigenfaces.imaging.decode import load_picture
from eigenfaces.imaging.framing import decide_framing
from eigenfaces.imaging.pixels import WHITE_LEVELS
from eigenfaces.linalg.neighbours import distances
from eigenfaces.opencv.model import EIGEN, NO_THRESHOLD, Model, ModelFile
from eigenfaces.recognition.settings import Settings
from eigenfaces.sampling import thinned
from eigenfaces.sources.names import clean_name

_SAMPLE = 12
# In fewer dimensions than this, strangers land on top of people whatever the threshold.
_FEWEST_TO_NAME = 10
_MOST_COMPARED = 500


def likeliest_size(model: Model) -> tuple[int, int]:
    """The images' (width, height): as stored, or else that at which the mean face's rows line up best."""
    if len(model.shape) == 2:
        return model.shape[1], model.shape[0]
    pixels = len(model.mean)
    widths = [width for width in range(isqrt(pixels) // 3 + 1, 3 * isqrt(pixels)) if not pixels % width]
    width = min(widths, key=lambda width: _roughness(model.mean, width), default=pixels)
    return width, pixels // width


def as_transfer(file: ModelFile, size: tuple[int, int], source: str) -> Transfer:
    """The people of a model whose images have this (width, height). `source` is what messages call it."""
    model, threshold, infos = file
    _check_size(model, size, source)
    names = _names(np.unique(model.labels).tolist(), infos, source)
    white = next((white for white in WHITE_LEVELS if model.mean.max() <= white * 1.001), None)
    if white is None or model.mean.min() < -1e-3:
        raise InputError(f"{source}: was not trained on plain pixels; enrol the original pictures instead")
    rebuilt = model.rebuilt()
    rebuilt *= 255 / white
    crops = np.rint(rebuilt).clip(0, 255).astype(np.uint8)
    settings = Settings("eigenfaces")
    is_whole = len(model.basis) >= len(crops) - 1 or np.abs(rebuilt[0] - crops[0]).max() < 0.05
    if not (model.kind == EIGEN and is_whole):
        limit = threshold * 255 / white if threshold < NO_THRESHOLD else _cautious_limit(model, rebuilt)
        settings = Settings(
            "eigenfaces", components=len(model.basis) or None, threshold=-limit, stand_ins=True
        )
    crops = crops.reshape(-1, *size[::-1])
    framing = decide_framing([load_picture(crop) for crop in thinned(crops, _SAMPLE)], "crops", size)
    labelled = enumerate(zip(model.labels.tolist(), crops, strict=True), 1)
    return Transfer(
        settings, framing, [Crop(names[label], crop, f"{source}, image {n}") for n, (label, crop) in labelled]
    )


def _check_size(model: Model, size: tuple[int, int], source: str) -> None:
    likely = likeliest_size(model)
    if size[0] * size[1] != len(model.mean):
        cause = f"its images have {len(model.mean):,} pixels"
    elif size != likely and (
        len(model.shape) == 2 or _roughness(model.mean, size[0]) > 2 * _roughness(model.mean, likely[0])
    ):
        cause = "its faces would be scrambled"
    else:
        return
    raise InputError(
        f"{source}: the size cannot be {size[0]}x{size[1]}, as {cause};"
        f" width comes first, and it looks like {likely[0]}x{likely[1]}"
    )


def _roughness(pixels: np.ndarray, width: int) -> float:
    return float(np.abs(pixels[width:] - pixels[:-width]).mean()) if width < len(pixels) else 0.0


def _names(labels: list[int], infos: Mapping[int, str], source: str) -> dict[int, str]:
    """A label's info, or else its number. Labels that share an info stay different people."""
    try:
        names = {label: clean_name(" ".join(infos.get(label, "").split()) or str(label)) for label in labels}
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    while max((uses := Counter(names.values())).values()) > 1:
        names = {label: f"{name} ({label})" if uses[name] > 1 else name for label, name in names.items()}
    return names


def _cautious_limit(model: Model, rebuilt: np.ndarray) -> float:
    """Half the distance between the closest two people, or a third along Fisher's directions.

    No rate can be calibrated: the directions were fitted to these images, and spread them further apart
    than they will any stranger's.
    """
    if len(model.basis) < _FEWEST_TO_NAME:
        return 0.0
    rows, labels = (thinned(each, _MOST_COMPARED) for each in (rebuilt, model.labels))
    gaps = distances(rows, rebuilt)[labels[:, None] != model.labels]
    return float(gaps.min()) / (2 if model.kind == EIGEN else 3) if len(gaps) else 0.0
