"""Bytes to text, and offsets to lines."""

import re
from bisect import bisect_right
from hashlib import blake2b
from itertools import accumulate
from pathlib import Path

from kb.errors import KbError, UnreadableError
from kb.text import limits

LINE_END = re.compile(r"\r\n?|\n")


def without_colour(output: str) -> str:
    """A program's output without the escape sequences that it writes for a terminal."""
    return re.sub(r"\x1b\[[\d;?]*[A-Za-z]", "", output)


def digest_of(data: bytes) -> str:
    return blake2b(data, digest_size=12).hexdigest()


def read_bytes(file: str | Path) -> bytes:
    try:
        with open(file, "rb") as stream:
            limits.check_file(stream.seek(0, 2))
            stream.seek(0)
            return stream.read()
    except OSError as error:
        raise UnreadableError(f"cannot be opened: {error.strerror}") from None


def decode(data: bytes) -> str:
    """The text with LF line ends and no BOM."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        cause = f"not UTF-8 (byte 0x{error.object[error.start]:02x} on line {line})"
        raise UnreadableError(f"{cause}. Save it as UTF-8", line) from None
    if "\0" in text:
        raise UnreadableError("not UTF-8 text (it holds NUL bytes). Save it as UTF-8 or exclude it")
    return LINE_END.sub("\n", text) if "\r" in text else text


def read_text(file: Path) -> str:
    try:
        return decode(read_bytes(file))
    except UnreadableError as error:
        raise KbError(f"{file}: {error}.") from None


class Lines:
    """The lines of a text, and where each starts."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.all = text.split("\n")
        self.starts = [0, *accumulate([len(line) + 1 for line in self.all])]

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self.starts, offset)
        return line, offset - self.starts[line - 1] + 1

    def between(self, first: int, last: int) -> str:
        return "\n".join(self.all[first - 1 : last])
