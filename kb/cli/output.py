"""Data goes to stdout and remarks to stderr, and a note's text never drives the terminal."""

import os
import re
import time
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from kb.errors import KbWarning

if TYPE_CHECKING:
    from rich.progress import Progress as Bar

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


def outcome(message: str, dry_run: bool) -> None:
    """Say what a command that writes has done, or would do."""
    remark(f"dry run: {message}" if dry_run else message)


def as_json(data: object) -> None:
    from kb.text.serialise import to_json

    lines([re.sub(f"[{_CONTROL}]", lambda match: f"\\u{ord(match[0]):04x}", to_json(data))])


@contextmanager
def warnings_as_remarks() -> Iterator[None]:
    """Say each of the library's warnings once."""
    said = set()
    with warnings.catch_warnings(action="always", category=KbWarning):
        show_other = warnings.showwarning

        def show(message: Warning | str, *rest: Any) -> None:
            if not isinstance(message, KbWarning):
                show_other(message, *rest)
            elif str(message) not in said:
                said.add(str(message))
                remark(f"warning: {message}")

        warnings.showwarning = show  # type: ignore[assignment]
        yield


class Progress:
    """A bar on stderr, shown once the command has taken over a second."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._drawn = 0.0
        self._bar: Bar | None = None

    def __call__(self, label: str, done: int, total: int) -> None:
        now = time.monotonic()
        if done >= total:
            self.clear()
        elif now - self._started > _PROGRESS_AFTER_SECONDS and now - self._drawn > 0.1:
            self._drawn, self._bar = now, self._bar or _new_bar(total)
            task = self._bar.task_ids[0]
            self._bar.update(task, description=label, completed=done, total=total, refresh=True)

    def clear(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None


def _new_bar(total: int) -> "Bar":
    from rich.console import Console
    from rich.progress import Progress as Bar

    # With no thread of its own to redraw it, worker processes can still be forked.
    console = Console(stderr=True)
    bar = Bar(console=console, auto_refresh=False, transient=True, redirect_stdout=False)
    bar.add_task("", total=total)
    bar.start()
    return bar
