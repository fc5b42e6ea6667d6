"""How a new gallery will treat pictures, decided from its settings and the first pictures given."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from eigenfaces.errors import EigenfacesError, InputError
from eigenfaces.features.extractor import Extractor
from eigenfaces.features.registry import new_extractor
from eigenfaces.imaging.decode import Picture, load_frame, load_picture
from eigenfaces.imaging.face import Face
from eigenfaces.imaging.framing import Framing, decide_framing
from eigenfaces.imaging.video import is_clip
from eigenfaces.imaging.video_file import VideoFile
from eigenfaces.methods import PHOTO_METHOD, PLAIN_METHOD
from eigenfaces.recognition.settings import Settings
from eigenfaces.sources.inputs import Input

_SAMPLE_PICTURES = 12
_GET_NETWORK = (
    "go online or set EIGENFACES_SFACE to a copy of face_recognition_sface_2021dec_int8bq.onnx"
    " from huggingface.co/opencv/face_recognition_sface"
)
WITHOUT_NETWORK = (
    f"The SFace network could not be fetched, so the method is {PLAIN_METHOD}, which names few unposed"
    f" photos; {_GET_NETWORK}"
)
NO_NETWORK = f"{WITHOUT_NETWORK}, then run `eigenfaces refit GALLERY --method {PHOTO_METHOD}`."


class Setup(NamedTuple):
    """`settings` name the method and the features. A gallery of vectors has no framing."""

    settings: Settings
    framing: Framing | None
    extractor: Extractor
    notice: str | None = None  # what the user must be told of a fallback


def set_up(settings: Settings, pictures: Sequence[Picture]) -> Setup:
    """The framing, the method and its extractor. Only photos, or asking for `deep`, cause a download."""
    extractor = required_extractor(settings.features) if settings.features else None
    on_pixels = extractor is not None and extractor.is_pixels
    framing = decide_framing(list(pictures), settings.mode, settings.size, on_pixels=on_pixels)
    if extractor:
        check_suited(extractor, framing)
        return Setup(settings, framing, extractor)
    if framing.mode == "photos":
        preferred = settings.with_options({"method": PHOTO_METHOD})
        # A detector that has just failed to download shows that the hub is out of reach.
        if extractor := new_extractor(str(preferred.features), download=framing.detector == "yunet"):
            return Setup(preferred, framing, extractor)
    plain = settings.with_options({"method": PLAIN_METHOD})
    notice = NO_NETWORK if framing.mode == "photos" else None
    return Setup(plain, framing, required_extractor(str(plain.features)), notice)


def required_extractor(features: str) -> Extractor:
    if (extractor := new_extractor(features)) is None:
        raise InputError(
            f"{features} features need the SFace network, which could not be fetched; {_GET_NETWORK}"
        )
    return extractor


def check_suited(extractor: Extractor, framing: Framing) -> None:
    if extractor.wants == "portrait" and framing.landmarks is None:
        raise InputError(
            f"{extractor.name} features describe only faces, and these crops show none; use {PLAIN_METHOD}"
        )


def sample_pictures(inputs: Sequence[Input]) -> list[Picture]:
    """A few of the pictures that open, spread over the labels and whatever the order."""
    ordered = sorted(inputs, key=lambda item: (item.label or "", item.file))
    step = max(1, len(ordered) // _SAMPLE_PICTURES)
    spread = chain.from_iterable(ordered[start::step] for start in range(step))
    return list(islice(_readable(spread), _SAMPLE_PICTURES))


def _readable(inputs: Iterable[Input]) -> Iterator[Picture]:
    for item in inputs:
        with suppress(EigenfacesError):  # reported when its turn comes
            if is_clip(item.image) and not item.problem:
                with VideoFile(item.file) as video:
                    yield load_frame(next(video.frames()).pixels, item.file)
            elif not (item.problem or isinstance(item.image, Face)):
                yield load_picture(item.image, item.file)
