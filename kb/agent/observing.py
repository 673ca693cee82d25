"""Working out from an agent's event what to ask the notes. No note is read here."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kb import git
from kb.agent.events import Event
from kb.agent.session import Memory, Session
from kb.errors import or_warn
from kb.text import secrets

if TYPE_CHECKING:
    from kb.agent.command_line import CommandLine
    from kb.agent.work_tree import FileEdit

_MOST_FILES = 10  # of one patch, prompt or command
_LONGEST_INTENT = 2000


class Observed(NamedTuple):
    """Paths start at the top of the checkout. With every field empty, there is nothing to say."""

    is_start: bool = False
    is_stop: bool = False
    prompt: str = ""
    command: str = ""
    error: str = ""
    reads: tuple[str, ...] = ()
    edits: "tuple[FileEdit, ...]" = ()


class Observer:
    """It also keeps in `memory` what later events need: the prompt, failures and the work tree."""

    def __init__(self, session: Session, memory: Memory, checkout: Path) -> None:
        self._session = session
        self._memory = memory
        self._checkout = checkout

    def of(self, event: Event) -> Observed:
        match event.kind:
            case "start" | "prompt":
                return self._on_prompt(event)
            case "read":
                return Observed(reads=self._from_top(event.files))
            case "edit":
                return self._on_edit(event)
            case "command":
                return Observed(command=event.command)
            case "running":
                self._memory.save(f"shell {event.shell}", _short("command", event.command))
                return Observed(command=self._if_not_seen(event.command))
            case "ran":
                return self._after_command(event)
        self._look(are_own=True)
        return Observed(is_stop=True)

    def _on_prompt(self, event: Event) -> Observed:
        from kb.agent import prompts

        is_start = event.kind == "start"
        words = prompts.users_words(event.text)
        if self._session.knows(f"said {words}"):  # some agents pass kb's question on as a prompt
            words = ""
        if words:
            self._memory.save("prompt", _short("words", words))
        if (words or is_start) and not event.is_cleared:
            self._look(are_own=False)
        reads = self._from_top(prompts.mentioned_files(words, event.cwd))
        return Observed(is_start, prompt=words, reads=reads)

    def _on_edit(self, event: Event) -> Observed:
        from kb.agent.mending import Mending
        from kb.agent.work_tree import FileEdit, WorkTree

        edits, tree = [], WorkTree(self._memory, self._checkout)
        for edit in event.edits[:_MOST_FILES]:
            for path in self._from_top([event.cwd / edit.path]):
                before, after = edit.texts(git.text_of(self._checkout / path) or "")
                if before is None and (last := tree.last_text(path, after)) != after:
                    before = last
                edits.append(FileEdit(path, before, after))
        tree.take_edits(edits)
        Mending(self._memory).changed(edits)
        return Observed(edits=tuple(edits))

    def _after_command(self, event: Event) -> Observed:
        from kb.agent import failures
        from kb.agent.command_line import CommandLine
        from kb.agent.mending import Mending

        command = event.command or self._memory.load(f"shell {event.shell}").get("command", "")
        line, mending = CommandLine(command), Mending(self._memory)
        edits = self._edits_by(line)
        mending.changed(edits)
        error = ""
        if failures.has_failed(line, event.text, event.status):
            error = failures.own_output(line, event.text).strip()
            mending.failed(command, event.text)
        else:
            error = event.text if failures.may_have_failed(line, event.text, event.status) else ""
            mending.passed(command)
        reads = self._from_top(line.shown_files(event.cwd))
        command = self._if_not_seen(event.command)
        return Observed(command=command, error=error, reads=reads, edits=tuple(edits))

    def _if_not_seen(self, command: str) -> str:
        """Not every agent, and no hook of an earlier release, announces a command beforehand."""
        return "" if self._session.knows(f"command {command}") else command

    def _edits_by(self, line: "CommandLine") -> list["FileEdit"]:
        return self._look(are_own=not line.only_moves_the_tree) if line.may_write else []

    def _look(self, *, are_own: bool) -> list["FileEdit"]:
        """Look at the work tree. `are_own` says whether what has changed is the agent's work."""
        from kb.agent.work_tree import WorkTree

        with or_warn("Edits that are made through the shell go unnoticed."):
            if git.is_top(self._checkout):
                tree = WorkTree(self._memory, self._checkout)
                if are_own:
                    return tree.take_changes()
                tree.skip_changes()
        return []

    def _from_top(self, files: Iterable[Path]) -> tuple[str, ...]:
        real = dict.fromkeys(Path(os.path.realpath(file)) for file in files)
        inside = [file for file in real if file.is_relative_to(self._checkout)][:_MOST_FILES]
        return tuple(file.relative_to(self._checkout).as_posix() for file in inside)


def last_prompt(memory: Memory) -> str:
    return str(memory.load("prompt").get("words", ""))


def _short(key: str, text: str) -> dict[str, str]:
    return {key: secrets.masked(text)[:_LONGEST_INTENT]}
