"""How large a picture may be."""

import warnings

from eigenfaces.errors import InputError, LimitError

MAX_PIXELS = 200_000_000
MAX_BYTES = 512 * 2**20


def allow_large_pictures() -> None:
    """Raise Pillow's pixel limit to ours. It holds for the whole process, so the library never calls this."""
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = MAX_PIXELS
    # `check_pixels` refuses the pictures that this warning is about.
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)


def check_bytes(count: int, name: str) -> None:
    if count > MAX_BYTES:
        raise LimitError(
            f"{name}: {count / 2**20:,.0f} MiB is past the limit of {MAX_BYTES >> 20} MiB a picture"
        )


def check_pixels(width: int, height: int, name: str) -> None:
    if width * height == 0:
        raise InputError(f"{name}: has no pixels")
    if width * height > MAX_PIXELS:
        raise LimitError(
            f"{name}: {width}x{height} is past the limit of {MAX_PIXELS // 10**6} megapixels; scale it down"
        )


def past_pillows_limit(name: str) -> LimitError:
    """The error for a picture that Pillow refused before its size could be checked."""
    from PIL import Image

    if (Image.MAX_IMAGE_PIXELS or 0) >= MAX_PIXELS:
        return LimitError(f"{name}: is past the limit of {MAX_PIXELS // 10**6} megapixels; scale it down")
    return LimitError(
        f"{name}: has more pixels than Pillow allows; scale it down, or raise PIL.Image.MAX_IMAGE_PIXELS"
    )
