"""The files of the pretrained networks: what they are, and where they are looked for."""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from eigenfaces.errors import InputError
from eigenfaces.gallery_locks import not_a_gallery


class Network(NamedTuple):
    """`variable` may name a local copy of the file; `repository` is its makers' on huggingface.co."""

    variable: str
    repository: str
    file_name: str
    sha256: str


NETWORKS = {
    "yunet": Network(
        "EIGENFACES_YUNET",
        "opencv/face_detection_yunet",
        "face_detection_yunet_2023mar.onnx",
        "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
    ),
    "sface": Network(
        "EIGENFACES_SFACE",
        "opencv/face_recognition_sface",
        "face_recognition_sface_2021dec_int8bq.onnx",
        "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
    ),
}

_MAX_BYTES = 16 * 2**20
# A download is given up when nothing has arrived for this long.
_PATIENCE_SECONDS = 4.0


def network_file(name: str, download: bool) -> bytes | None:
    """The file of "sface" or "yunet": the one its variable names, else the hub's cached or fetched copy."""
    network = NETWORKS[name]
    if path := os.environ.get(network.variable):
        return _named_file(name, path)
    return next((file for file in _hub_copies(network, download) if is_known(name, file)), None)


def is_known(name: str, file: bytes) -> bool:
    """Whether this is the very file that the network's makers published."""
    return hashlib.sha256(file).hexdigest() == NETWORKS[name].sha256


def _named_file(name: str, path: str) -> bytes:
    network = NETWORKS[name]
    try:
        file = _read(Path(path).expanduser())
    except OSError as error:
        raise InputError(f"{path}: named by {network.variable}, cannot be read: {error.strerror}") from error
    if not is_known(name, file):
        raise InputError(
            f"{path}: named by {network.variable}, is not {network.file_name} (its checksum differs)"
        )
    return file


def _hub_copies(network: Network, download: bool) -> Iterator[bytes]:
    """The copies in the hub's cache, and then a new one. None of them has been checked."""
    if not find_spec("huggingface_hub"):
        return
    # The cache's layout is documented, and the library's own look-up takes a third of a second to import.
    from huggingface_hub import constants

    folder = Path(constants.HF_HUB_CACHE, "models--" + network.repository.replace("/", "--"))
    with suppress(OSError):
        yield from map(_read, folder.glob(f"snapshots/*/{network.file_name}"))
    if download and not constants.HF_HUB_OFFLINE:
        yield _download(network, folder)


def _download(network: Network, folder: Path) -> bytes:
    """The hub's file, or nothing.

    In a process of its own, huggingface_hub can be silenced, configured and stopped without touching the
    settings of a program that also uses it.
    """
    import subprocess

    script = Path(__file__).with_name("hub_download.py")
    arguments = [network.repository, network.file_name, str(folder), str(_PATIENCE_SECONDS)]
    try:
        return subprocess.run(
            [sys.executable, "-P", str(script), *arguments], stdin=subprocess.DEVNULL, capture_output=True
        ).stdout
    except OSError:
        return b""


def _read(path: Path) -> bytes:
    with not_a_gallery(path), path.open("rb") as file:
        return file.read(_MAX_BYTES)
