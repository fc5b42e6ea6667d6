"""Where a new gallery's detector comes from."""

import hashlib
import os
import threading
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path

from eigenfaces.errors import InputError, MissingExtraError, StoreError

YUNET_NAME = "face_detection_yunet_2023mar.onnx"
YUNET_SHA256 = "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4"

_CASCADE_NAME = "haarcascade_frontalface_alt2.xml"
_MAX_BYTES = 2**20
_DOWNLOAD_SECONDS = 5.0


def best_detector(*, download: bool) -> tuple[str, bytes]:
    """The name and the file of YuNet if it can be had, or else of the cascade."""
    model = _named_yunet() or _cached_yunet() or (_downloaded_yunet() if download else None)
    return ("yunet", model) if model else ("cascade", cascade_file())


def is_yunet(model: bytes) -> bool:
    return hashlib.sha256(model).hexdigest() == YUNET_SHA256


def cascade_file() -> bytes:
    spec = PathFinder.find_spec("cv2")  # Without the cost of importing it.
    try:
        return (Path(str(spec and spec.origin)).parent / "data" / _CASCADE_NAME).read_bytes()
    except OSError as error:
        raise MissingExtraError(
            f"this OpenCV has no face cascade: set EIGENFACES_YUNET to a copy of {YUNET_NAME}, "
            "or replace it with opencv-contrib-python-headless"
        ) from error


def _named_yunet() -> bytes | None:
    path = os.environ.get("EIGENFACES_YUNET")
    if not path:
        return None
    try:
        model = _read(Path(path).expanduser())
    except OSError as error:
        raise InputError(f"{path}: named by EIGENFACES_YUNET, cannot be read: {error.strerror}") from error
    if not is_yunet(model):
        raise InputError(f"{path}: named by EIGENFACES_YUNET, is not {YUNET_NAME} (its checksum differs)")
    return model


def _cached_yunet() -> bytes | None:
    with suppress(OSError):
        if is_yunet(model := _read(_cache_path())):
            return model
    return None


def _downloaded_yunet() -> bytes | None:
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "true", "yes"):
        return None
    from http.client import HTTPException
    from urllib.request import urlopen

    from eigenfaces.outputs import write_output

    endpoint = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    address = f"{endpoint}/opencv/face_detection_yunet/resolve/main/{YUNET_NAME}"
    received: list[bytes] = []

    def fetch() -> None:
        with (
            suppress(OSError, ValueError, HTTPException),
            urlopen(address, timeout=_DOWNLOAD_SECONDS) as reply,
        ):
            received.append(reply.read(_MAX_BYTES))

    # A socket's timeout covers neither the name's look-up nor a reply that trickles.
    thread = threading.Thread(target=fetch, daemon=True)
    thread.start()
    thread.join(_DOWNLOAD_SECONDS)
    if not received or not is_yunet(received[0]):
        return None
    with suppress(StoreError):  # The gallery keeps its own copy.
        write_output(_cache_path(), received[0], is_ours=lambda _: True)
    return received[0]


def _cache_path() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "eigenfaces", YUNET_NAME)


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_MAX_BYTES)
