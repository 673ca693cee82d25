"""Commands that failed in a session, and the changes after which they passed."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from kb import git
from kb.agent import failures
from kb.agent.command_line import CommandLine, is_same_job
from kb.agent.session import Memory
from kb.agent.work_tree import FileEdit
from kb.text import secrets
from kb.text.names import clipped

_MOST_FAILURES = 5
_MOST_LINES = 16  # of the changes after one failure; the last ones are kept
_MOST_LINES_A_SIDE = 4  # of one hunk
_LONGEST_COMMAND = 200
_LONGEST_LINE = 110


class Failure(NamedTuple):
    """Every text is masked. `errors` has the first error and, if it differs, the last."""

    job: str
    command: str
    errors: list[str]
    since: float
    changes: list[str]
    is_mended: bool = False


class Mending:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._failures = [Failure(*row) for row in memory.load("failures").get("rows", ())]

    def failed(self, command: str, output: str) -> None:
        command = secrets.masked(command)
        work = CommandLine(command).work
        if not work:
            return
        job, error = clipped(work[-1].job, _LONGEST_COMMAND), failures.gist(output)
        for number, old in enumerate(self._failures):
            if is_same_job(old.job, job) and (not old.is_mended or error in old.errors):
                errors = list(dict.fromkeys([old.errors[0], error]))
                self._failures[number] = old._replace(errors=errors, is_mended=False)
                break
        else:
            shown = clipped(" ".join(command.split()), _LONGEST_COMMAND)
            self._failures.append(Failure(job, shown, [error], time.time(), []))
        self._save(self._failures)

    def changed(self, edits: list[FileEdit]) -> None:
        if edits and not all(failure.is_mended for failure in self._failures):
            lines = [line for edit in edits for line in _changed_lines(edit)]
            for failure in self._failures:
                if not failure.is_mended and failure.changes[-len(lines) :] != lines:
                    failure.changes[:] = (failure.changes + lines)[-_MOST_LINES:]
            self._save(self._failures)

    def passed(self, command: str) -> None:
        """A failure that passes with nothing changed taught nothing, and is forgotten."""
        if self._failures:
            jobs = [step.job for step in CommandLine(secrets.masked(command)).work]
            marked = (
                old._replace(is_mended=True) if any(is_same_job(old.job, j) for j in jobs) else old
                for old in self._failures
            )
            self._save([failure for failure in marked if failure.changes or not failure.is_mended])

    def take_mended(self) -> list[Failure]:
        """The mended failures, newest first. They are handed out once."""
        mended = [failure for failure in reversed(self._failures) if failure.is_mended]
        if mended:
            self._save([failure for failure in self._failures if not failure.is_mended])
        return mended

    def _save(self, kept: list[Failure]) -> None:
        """When there are too many, the oldest that is still open goes first."""
        if len(kept) > _MOST_FAILURES:
            kept.remove(min(kept[:-1], key=lambda failure: failure.is_mended))
        self._failures = kept
        self._memory.save("failures", {"rows": kept})


def _changed_lines(edit: FileEdit) -> Iterator[str]:
    if edit.before is None:
        yield edit.path
        return
    before, after = map(secrets.masked, (edit.before, edit.after))
    for hunk in git.change_between(edit.path, before, after).hunks[:_MOST_LINES]:
        yield f"{edit.path}:{hunk.place.line}"
        for sign, lines in (("-", hunk.removed), ("+", hunk.added)):
            written = [line.strip() for line in lines if line.strip()][:_MOST_LINES_A_SIDE]
            yield from (f"{sign} {clipped(line, _LONGEST_LINE)}" for line in written)
