"""OpenCV's YAML, XML and JSON, read as a flat run of keys and values.

A model's file is a little structure around a hundred megabytes of numbers. General parsers would make an
object of each; here they are only passed on in chunks. Tags, anchors and entities have no effect.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import unescape
from typing import BinaryIO

_CHUNK_BYTES = 1 << 20
# The next key, or a whole value, lies within this many bytes.
_REACH = 1 << 16


def _unbackslash(text: str) -> str:
    controls = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}

    def character(escape: re.Match[str]) -> str:
        return chr(int(escape[1][1:], 16)) if escape[1][1:] else controls.get(escape[1], escape[1])

    return re.sub(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|.)", character, text)


@dataclass(frozen=True)
class Syntax:
    key: re.Pattern[bytes]
    value: re.Pattern[bytes]  # groups: quoted, plain
    unescape: Callable[[str], str]
    opening: re.Pattern[bytes]  # what follows the key `data`; its group is set for base64
    decimals_end: bytes
    base64_end: bytes
    ending: re.Pattern[bytes]  # all that may follow the last value


_QUOTED = rb'"((?:[^"\\\n]|\\.)*)"'
_YAML = Syntax(
    re.compile(rb"\b(\w{1,40}):"),
    re.compile(rb" *(?:%s|([^\"\r\n][^\r\n]*))(?= *\r?\n)" % _QUOTED),
    _unbackslash,
    re.compile(rb"\s*(?:\[|(!!binary \|))"),
    b"]",
    b":",  # that of the next key
    re.compile(rb"\s*(\[\s*\]\s*)?(\.\.\.\s*)?"),
)
_XML = Syntax(
    re.compile(rb"<(\w{1,40})(?=[ >])"),
    re.compile(rb'>\s*(?:"([^"<]*)"|([^"<]*?))\s*(?=</)'),
    unescape,
    re.compile(rb'( type_id="binary")?>'),
    b"<",
    b"<",
    re.compile(rb">?\s*(</\w+>\s*)*</opencv_storage>\s*"),
)
_JSON = Syntax(
    re.compile(rb'"(\w{1,40})":'),
    re.compile(rb"\s*(?:%s|([-+.\w]+))" % _QUOTED),
    _unbackslash,
    re.compile(rb'\s*(?:\[|("\$base64\$))'),
    b"]",
    b'"',
    re.compile(rb"[\s\[}]*\]\s*}\s*}\s*"),
)


class Scanner:
    """Raises ValueError, with the cause, where the text is not as OpenCV writes it."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._buffer, self._at = stream, b"", 0
        self._look_ahead()
        first = self._buffer[:100].removeprefix(b"\xef\xbb\xbf").lstrip()[:1]
        self._syntax = {b"<": _XML, b"{": _JSON}.get(first, _YAML)

    def key(self) -> str | None:
        """The next key, passing over any value that was not asked for; None where no more follow."""
        self._look_ahead()
        if not (found := self._syntax.key.search(self._buffer, self._at, self._at + _REACH)):
            return None
        self._at = found.end()
        return found[1].decode()

    def value(self) -> str:
        """The number or text of the last key."""
        quoted, plain = self._take(self._syntax.value).groups()
        try:
            if quoted is not None:
                return self._syntax.unescape(quoted.decode())
            return unescape(plain.decode()) if self._syntax is _XML else plain.decode().strip()
        except UnicodeDecodeError:
            raise ValueError("it holds text that is not UTF-8") from None

    def data(self) -> tuple[bool, Iterator[bytes]]:
        """Whether the matrix at the last key is in base64, and its text in chunks."""
        is_base64 = bool(self._take(self._syntax.opening)[1])
        return is_base64, self._until(self._syntax.base64_end if is_base64 else self._syntax.decimals_end)

    def check_ending(self) -> None:
        self._look_ahead()
        if not self._syntax.ending.fullmatch(self._buffer, self._at) or self._stream.read(1):
            raise ValueError("it does not end as a model does")

    def _take(self, pattern: re.Pattern[bytes]) -> re.Match[bytes]:
        self._look_ahead()
        if not (found := pattern.match(self._buffer, self._at, self._at + _REACH)):
            raise ValueError("a value is missing or malformed")
        self._at = found.end()
        return found

    def _until(self, end: bytes) -> Iterator[bytes]:
        while (stop := self._buffer.find(end, self._at)) < 0:
            # Hold back the last lines, which may turn out to lead up to the next key.
            stop = max(self._at, len(self._buffer) - 256)
            yield self._buffer[self._at : stop]
            self._at = stop
            if not self._read_more():
                raise ValueError("it ends inside a matrix")
        if end == b":":
            stop = max(self._at, self._buffer.rfind(b"\n", self._at, stop))
            dash = self._buffer.find(b"-", self._at, stop)
            stop = stop if dash < 0 else dash
        yield self._buffer[self._at : stop]
        self._at = stop

    def _look_ahead(self) -> None:
        if len(self._buffer) - self._at < _REACH:
            self._read_more()

    def _read_more(self) -> bool:
        if more := self._stream.read(_CHUNK_BYTES):
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)
