"""What one folder holds."""

from pathlib import Path

from eigenfaces.sources.clutter import is_hidden
from eigenfaces.sources.walking import looks_like_picture, natural_order


def contents(folder: Path) -> tuple[list[Path], list[Path], list[Path]]:
    """Pictures, sub-folders and everything else, each in natural order."""
    pictures: list[Path] = []
    folders: list[Path] = []
    others: list[Path] = []
    for path in sorted(folder.iterdir(), key=lambda path: natural_order(path.name)):
        if is_hidden(path.name):
            others.append(path)
        elif path.is_dir():
            folders.append(path)
        else:
            (pictures if looks_like_picture(path) else others).append(path)
    return pictures, folders, others
