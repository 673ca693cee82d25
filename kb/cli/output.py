"""Data goes to stdout and remarks to stderr, and a note's text never drives the terminal."""

import os
import re
import sys
import time
from collections.abc import Iterable

import click

_CONTROL = "\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069"
_PROGRESS_AFTER_SECONDS = 1.0


class ClosedPipeError(Exception):
    """The reader has seen enough, as `head` does."""


def safe(text: str) -> str:
    return re.sub(f"[{_CONTROL}]", "\ufffd", text)


def styled(text: str, colour: str | None = None, *, bold: bool = False, dim: bool = False) -> str:
    """Someone's text as one line, in a style."""
    text = safe(text).replace("\n", " ")
    if os.environ.get("NO_COLOR") or not (colour or bold or dim):
        return text
    return click.style(text, fg=colour, bold=bold or None, dim=dim or None)


def lines(items: Iterable[str]) -> None:
    """Print lines that are already `safe` or `styled`."""
    if listed := list(items):
        try:
            click.echo("\n".join(listed))
        except BrokenPipeError:
            raise ClosedPipeError from None


def text(content: str) -> None:
    lines([safe(content)] if content else [])


def remark(message: str) -> None:
    click.echo(f"kb: {safe(message)}", err=True)


def as_json(data: object) -> None:
    from kb.text.serialise import to_json

    lines([re.sub(f"[{_CONTROL}]", lambda match: f"\\u{ord(match[0]):04x}", to_json(data))])


class Progress:
    """One line on stderr, shown once the command has taken over a second."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._drawn = 0.0
        self._width = 0

    def __call__(self, label: str, done: int, total: int) -> None:
        now = time.monotonic()
        if done >= total:
            self.clear()
        elif now - self._started > _PROGRESS_AFTER_SECONDS and now - self._drawn > 0.1:
            share = f" {100 * done // total}%" if total > 1 else ""
            line = f"{label}…{share} ({now - self._started:.0f} s)"
            sys.stderr.write("\r" + line.ljust(self._width))
            sys.stderr.flush()
            self._drawn, self._width = now, len(line)

    def clear(self) -> None:
        if self._width:
            sys.stderr.write(f"\r{' ' * self._width}\r")
            sys.stderr.flush()
            self._width = 0
