"""The `eigenfaces` command as a process of its own, with the settings that only its owner may make."""

import gc
import os
import signal
import sys

from eigenfaces.cli import main
from eigenfaces.errors import LimitError
from eigenfaces.memory_limits import affordable_threads, require_memory


def run() -> None:
    try:
        require_memory("base", "eigenfaces")
    except LimitError as error:
        sys.exit(f"Error: {error}")
    _set_up_process()
    try:
        main(prog_name="eigenfaces")
    finally:
        gc.freeze()  # spares a short command the search of all its imports for garbage on exit


def _set_up_process() -> None:
    """Comes before NumPy and OpenCV are imported, since they read the environment once."""
    # Ending by an exception lets half-written outputs be removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    os.environ.setdefault("OPENCV_LOG_LEVEL", "FATAL")
    cores = os.cpu_count() or 1
    if (threads := affordable_threads(cores)) < cores:
        for name in ("OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
            os.environ.setdefault(name, str(threads))
    if any(argument.startswith("--cluster") for argument in sys.argv):
        import logging

        logging.disable(logging.ERROR)  # Dask logs tracebacks beside our one line when its scheduler goes


if __name__ == "__main__":
    run()
