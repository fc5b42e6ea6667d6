"""A script, run by networks.py, that fetches a file into the hub's cache and writes it to standard output.

Arguments: the repository, the file's name, the repository's folder in the cache, and how many seconds
to wait while nothing arrives. It writes nothing if the file cannot be had.
"""

import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path


def fetch(repository: str, file_name: str, folder: Path, patience: float) -> bytes:
    # Xet downloads, and the usual chunks of 10 MB, would show no progress in the folder until the end.
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_XET="1")
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url

    constants.DOWNLOAD_CHUNK_SIZE = 2**14

    def download() -> str:
        # Without a connection this fails at once, where the download would try again and again.
        get_hf_file_metadata(hf_hub_url(repository, file_name))
        return hf_hub_download(repository, file_name, cache_dir=folder.parent, force_download=True)

    job = ThreadPoolExecutor(1).submit(download)
    size, deadline = _size(folder), time.monotonic() + patience
    while not wait([job], timeout=0.1).done:
        if size != (size := _size(folder)):
            deadline = time.monotonic() + patience
        elif time.monotonic() > deadline:
            return b""
    return b"" if job.exception() else Path(job.result()).read_bytes()


def _size(folder: Path) -> int:
    with suppress(OSError):  # A finished file is renamed.
        return sum(path.stat().st_size for path in folder.glob("blobs/*"))
    return 0


def _is_writable(cache: Path) -> bool:
    with suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
    return cache.is_dir() and os.access(cache, os.W_OK)


def main(repository: str, file_name: str, cached_in: str, patience: str) -> None:
    folder = Path(cached_in)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as spare:
        if not _is_writable(folder.parent):
            folder = Path(spare, folder.name)
        sys.stdout.buffer.write(fetch(repository, file_name, folder, float(patience)))
    sys.stdout.flush()
    os._exit(0)  # A normal exit would wait for a download that hangs.


if __name__ == "__main__":
    main(*sys.argv[1:])
