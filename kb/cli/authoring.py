"""What `new-entry` and `new-card` share: the content flags, the editor, and never losing text."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import click

from kb.cli import options, output
from kb.errors import KbError, UnreadableError

if TYPE_CHECKING:
    from kb.resolve.workspace import Workspace
    from kb.write.create.card import CreatedCard
    from kb.write.create.new_note import Content
    from kb.write.create.offers import Offer
    from kb.write.drafts.compose import Draft
    from kb.write.drafts.saving import Created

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
        "--when-paths", multiple=True, metavar="GLOB", help="The lesson applies to these files."
    ),
    click.option("--when-regex", metavar="R", help="It applies where a changed line matches."),
    click.option("--when-error", metavar="R", help="It applies when an error matches."),
    click.option("--when-command", metavar="R", help="It applies when a command matches."),
    click.option(
        "--edit/--no-edit", default=None, help="Open $EDITOR, or neither ask nor open it."
    ),
    options.json_option,
)


def content_flags(command: options.Command) -> options.Command:
    for flag in reversed(_FLAGS):
        command = flag(command)
    return command


def _piped() -> str:
    """The text on stdin, unless that is a terminal, or closed, or silent for too long."""
    if sys.stdin is None or sys.stdin.isatty():
        return ""
    import threading

    # Windows cannot wait on a pipe with `select`, so a thread waits for the first byte. It reads
    # the raw stream, because Python aborts if a thread holds the buffered one at exit.
    stream, first = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer), list[bytes]()

    def read_first() -> None:
        with suppress(OSError):
            first.append(stream.read(1) or b"")

    reader = threading.Thread(target=read_first, daemon=True)
    reader.start()
    reader.join(_STDIN_PATIENCE)
    if reader.is_alive():
        output.remark("nothing came on stdin, so it was not read. --body-file - waits for it")
    if not any(first):
        return ""
    from kb.text.lines import decode

    try:
        return decode(first[0] + sys.stdin.buffer.read())
    except UnreadableError as error:
        raise KbError(f"stdin: {error}.") from None


class Author:
    """Holds whatever text exists only in this process, and saves it if the command fails."""

    def __init__(self, flags: dict[str, Any]) -> None:
        self._flags = flags
        self._typed = ""

    def content(self, title: str | None) -> Content:
        from kb.write.create.new_note import Content

        flags = self._flags
        source = flags["body_file"]
        body = options.read_input(source) if source else "" if flags["message"] else _piped()
        text = "\n\n".join(filter(None, [*flags["message"], body]))
        self._typed = text if body and source in (None, "-") else ""
        when = {key: flags[f"when_{key}"] for key in ("paths", "regex", "error", "command")}
        when = {key: value for key, value in when.items() if value not in (None, ())}
        return Content(title or "", text, flags["lesson"], flags["link"], flags["tag"], when)

    @property
    def is_waiting(self) -> bool:
        """Whether a person at a terminal gave no text, and did not say how they would."""
        flags = self._flags
        has_text = flags["message"] or flags["body_file"] or flags["lesson"]
        is_terminal = bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty()
        return flags["edit"] is None and not has_text and is_terminal

    def ask(self, workspace: Workspace, content: Content, offer: Offer) -> Content:
        from dataclasses import replace

        from kb.cli import questions

        lesson = questions.lesson(offer)
        self._typed = lesson and f"## Key Insight\n\n{lesson}\n"
        when = content.when or questions.trigger(workspace, offer)
        return replace(content, lessons=[lesson] if lesson else [], when=when)

    def edit(self, draft: Draft) -> bool:
        """Let the author edit the draft, where that is wanted. Returns whether it was."""
        from pathlib import Path

        from kb.text.lines import read_text
        from kb.write.create.new_note import take_title

        if not (self._flags["edit"] or self.is_waiting):
            return False
        while draft.remarks:  # the author should know these before writing
            output.remark(draft.remarks.pop(0))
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
        except BaseException:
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


def announce(created: Created | CreatedCard, as_json: bool) -> None:
    if as_json:
        fields = created._asdict().items()
        output.as_json({key: item for key, item in fields if key != "remarks" and item is not None})
    else:
        output.text(created.path)
        if created.trial:  # on stderr, so that stdout is still just the path
            from kb.cli import trials

            click.echo("\n".join(trials.in_words(created.trial)), err=True)
    for remark in created.remarks:
        output.remark(remark)
