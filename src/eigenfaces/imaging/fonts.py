"""Finding an installed font that can write a name."""

from functools import lru_cache

from PIL import ImageFont

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

# Pillow looks for these in the system's font folders: Linux's, then Windows', then macOS's.
_FONT_FILES = (
    *("DejaVuSans.ttf", "NotoSans-Regular.ttf", "NotoSansCJK-Regular.ttc", "wqy-zenhei.ttc"),
    *("wqy-microhei.ttc", "DroidSansFallbackFull.ttf", "NotoSansArabic-Regular.ttf"),
    *("NotoSansDevanagari-Regular.ttf", "NotoSansBengali-Regular.ttf", "NotoSansTamil-Regular.ttf"),
    *("NotoSansThai-Regular.ttf", "FreeSerif.ttf", "unifont.otf"),
    *("arial.ttf", "msyh.ttc", "malgun.ttf", "Nirmala.ttf", "LeelawUI.ttf"),
    *("Arial Unicode.ttf", "Helvetica.ttc"),
)
_PROBE_SIZE = 16
# No font has this character, so it shows how a font draws one that it lacks.
_NO_CHARACTER = "\U0010ffff"


@lru_cache(maxsize=1024)
def font_for(text: str, size: int) -> Font:
    """The first installed font that has all the text's characters, or else the one that has most."""
    best, fewest = None, len(text) + 1
    for file in _FONT_FILES:
        if font := _installed(file):
            missing = sum(not _has(font, character) for character in text)
            if missing < fewest:
                best, fewest = font, missing
            if not missing:
                break
    return best.font_variant(size=size) if best else ImageFont.load_default(size)


@lru_cache(maxsize=len(_FONT_FILES))
def _installed(file: str) -> ImageFont.FreeTypeFont | None:
    try:
        return ImageFont.truetype(file, _PROBE_SIZE)
    except OSError:
        return None


@lru_cache(maxsize=4096)
def _has(font: ImageFont.FreeTypeFont, character: str) -> bool:
    return character.isspace() or bytes(font.getmask(character)) != bytes(font.getmask(_NO_CHARACTER))
