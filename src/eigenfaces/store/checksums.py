"""The checksum that a gallery's rows carry."""

import zlib


def checksum(*values: object) -> int:
    """The CRC-32 of a row's other columns."""
    total = 0
    for value in values:
        total = zlib.crc32(value if isinstance(value, bytes) else f"{value};".encode(), total)
    return total
