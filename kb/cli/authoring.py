"""What `new-entry` and `new-card` share: the content flags, the editor, and never losing text."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click

from kb.cli import options, output
from kb.errors import KbError

if TYPE_CHECKING:
    from kb.write.create.compose import Draft
    from kb.write.create.new_note import Content, Created

Command = TypeVar("Command", bound=Callable[..., Any])
_STDIN_PATIENCE = 1.0  # seconds: agents often leave a pipe open and never write to it

_FLAGS = (
    click.option("-m", "--message", multiple=True, metavar="TEXT", help="A paragraph of the text."),
    click.option(
        "--body-file", metavar="FILE", help="Take the text from FILE, or with - from stdin."
    ),
    click.option("--lesson", multiple=True, metavar="TEXT", help="Something to remember."),
    click.option(
        "--link",
        multiple=True,
        metavar="REF",
        shell_complete=options.complete_note,
        help="A note to link to.",
    ),
    click.option("--tag", multiple=True, metavar="TAG", help="A tag."),
    click.option(
        "--edit/--no-edit",
        default=None,
        help="Open $EDITOR (default: on a terminal, given no text).",
    ),
    options.json_option,
)


def content_flags(command: Command) -> Command:
    for flag in reversed(_FLAGS):
        command = flag(command)
    return command


def _piped() -> bool:
    if sys.stdin is None or sys.stdin.isatty():
        return False
    import select

    try:
        if select.select([sys.stdin], [], [], _STDIN_PATIENCE)[0]:
            return True
    except (OSError, ValueError):
        return False  # Windows cannot wait on a pipe
    output.remark("nothing came on stdin, so it was not read. --body-file - waits for it")
    return False


class Author:
    """Holds whatever text exists only in this process, and saves it if the command fails."""

    def __init__(self, flags: dict[str, Any]) -> None:
        self._flags = flags
        self._typed = ""

    def content(self, title: str | None) -> Content:
        from kb.write.create.new_note import Content

        flags = self._flags
        source = flags["body_file"] or ("-" if not flags["message"] and _piped() else None)
        body = options.read_input(source) if source else ""
        text = "\n\n".join(filter(None, [*flags["message"], body]))
        self._typed = text if source == "-" else ""
        return Content(title or "", text, flags["lesson"], flags["link"], flags["tag"])

    def edit(self, draft: Draft) -> bool:
        """Let the author edit the draft, where that is wanted. Returns whether it was."""
        from pathlib import Path

        from kb.text.lines import read_text
        from kb.write.create.new_note import take_title

        flags = self._flags
        wanted = flags["edit"]
        if wanted is None:
            has_text = flags["message"] or flags["body_file"] or flags["lesson"]
            wanted = not has_text and bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty()
        if not wanted:
            return False
        file = _private_file(f"# {draft.title}\n\n{draft.body}\n")
        try:
            click.edit(filename=file)
            text = read_text(Path(file))
        except (click.ClickException, KbError, KeyboardInterrupt) as error:
            cause = str(error).rstrip(".") or "interrupted"
            raise KbError(f"{cause}. {_kept(file)}") from None
        self._typed = text
        os.unlink(file)
        if not text.strip():
            raise KbError("the editor left nothing, so no note was written.")
        draft.body = take_title(draft, draft.take_front_matter(text).strip("\n"), replace=True)
        return True

    @contextmanager
    def rescuing(self) -> Iterator[None]:
        try:
            yield
        except (KbError, OSError, KeyboardInterrupt):
            if self._typed.strip():
                try:
                    output.remark(_kept(_private_file(self._typed)))
                except OSError:  # the disk is full, so the screen is the only place left
                    output.remark(f"your text could not be saved:\n{self._typed}")
            raise


def _private_file(text: str) -> str:
    import tempfile

    with tempfile.NamedTemporaryFile("wb", prefix="kb-", suffix=".md", delete=False) as file:
        file.write(text.encode(errors="replace"))
    return file.name


def _kept(file: str) -> str:
    return f"Your text is kept. To use it, run the command again with --body-file {file}"


def announce(created: Created, as_json: bool, **more: object) -> None:
    if as_json:
        output.as_json({"id": created.id, "path": created.path, **more})
    else:
        output.text(created.path)
    for remark in created.remarks:
        output.remark(remark)
