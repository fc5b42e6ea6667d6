"""Finding an installed font that can write a name."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from PIL import ImageFont

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

_FOLDERS = (
    *("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"),
    *("/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"),
    "%WINDIR%/Fonts",
)
_PROBE_SIZE = 16
# No font has this character, so it shows how a font draws one that it lacks.
_NO_CHARACTER = "\U0010ffff"


@lru_cache(maxsize=1024)
def font_for(text: str, size: int) -> Font:
    """Pillow's own font for ASCII, and otherwise the installed one that lacks fewest of the characters."""
    file = None if text.isascii() else _best_file(frozenset(text) - {" "})
    return ImageFont.truetype(file, size) if file else ImageFont.load_default(size)


@lru_cache(maxsize=1024)
def _best_file(characters: frozenset[str]) -> str | None:
    best, fewest = None, len(characters) + 1
    for file, font in _installed_fonts():
        with suppress(OSError):
            placeholder = bytes(font.getmask(_NO_CHARACTER))
            lacking = sum(bytes(font.getmask(character)) == placeholder for character in characters)
            if lacking == 0:
                return file
            if lacking < fewest:
                best, fewest = file, lacking
    return best


def _installed_fonts() -> Iterator[tuple[str, ImageFont.FreeTypeFont]]:
    for file in _font_files():
        with suppress(OSError):
            yield file, ImageFont.truetype(file, _PROBE_SIZE)


@cache
def _font_files() -> list[str]:
    """Sans-serif fonts first, and short names first, since a bold or slanted face adds to its name."""
    folders = (Path(os.path.expanduser(os.path.expandvars(folder))) for folder in _FOLDERS)  # noqa: PTH111
    files = [file for folder in folders for file in folder.rglob("*.[oOtT][tT][cCfF]")]
    files.sort(
        key=lambda file: ("sans" not in file.name.lower(), len(file.stem.removesuffix("-Regular")), file)
    )
    return list(map(str, files))
