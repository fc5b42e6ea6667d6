"""The `eigenfaces` command as a process of its own."""

import gc

from eigenfaces.cli import main


def run() -> None:
    try:
        main(prog_name="eigenfaces")
    finally:
        gc.freeze()  # spares a short command the search of all its imports for garbage on exit


if __name__ == "__main__":
    run()
