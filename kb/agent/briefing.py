"""What an agent is told for each kind of event. Nobody asked, so it is short and said once."""

import os
import shlex
import warnings
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

from kb.agent.events import Event
from kb.agent.locating import root_option
from kb.agent.session import Session
from kb.api import KnowledgeBase
from kb.errors import KbWarning
from kb.model import RecalledLesson
from kb.recall import Situation, headline_of
from kb.text.names import clipped, counted

if TYPE_CHECKING:
    from kb.checks import Breach

_MOST_LESSONS = 3
_MOST_FILES = 10  # of one patch or command
_MOST_BREACHES = 5
_LONGEST_REASON = 160
_LONGEST_FIX = 400
_KEPT_FROM_READS = 1000  # characters of the allowance, for edits and prompts, which say more


class Briefing:
    """`checkout` is the top of the work tree in which the agent works."""

    def __init__(self, base: KnowledgeBase, session: Session, checkout: Path) -> None:
        self._base = base
        self._workspace = base.workspace
        self._session = session
        self._checkout = checkout
        self._command = shlex.join(["kb", *root_option(base.workspace.settings)])
        self._allowance = session.allowance()

    def of(self, event: Event) -> str:
        handlers = {
            "start": self._at_start,
            "prompt": self._on_prompt,
            "read": self._on_read,
            "edit": self._on_edit,
            "failure": self._on_failure,
            "stop": self._at_stop,
        }
        answer = "\n\n".join(filter(None, handlers[event.kind](event)))
        self._session.record(answer)
        return answer

    def _at_start(self, event: Event) -> Iterator[str]:
        from kb.agent import overview

        kb, workspace = self._command, self._workspace
        entries = _section(f"Recent journal entries ({kb} show ID):", overview.entries(workspace))
        tasks = _section(f"Open work ({kb} todo):", overview.tasks(workspace))
        if self._session.tell(f"start {entries} {tasks}"):
            yield from (entries, tasks)
        yield from self._on_prompt(event)

    def _on_prompt(self, event: Event) -> Iterator[str]:
        if event.text.strip():
            lessons = self._recalled(self._base.recaller.situations.of_prompt(event.text))
            lines = map(self._line, self._untold(lessons))
            yield _section("From the project's notes on this task:", lines)

    def _on_read(self, event: Event) -> Iterator[str]:
        self._allowance -= _KEPT_FROM_READS
        found = [
            (path, lesson)
            for path in filter(None, map(self._from_top, event.files[:_MOST_FILES]))
            for lesson in self._base.recaller.about_file(path, _MOST_LESSONS).lessons
        ]
        new = [pair for pair in found[:_MOST_LESSONS] if self._untold([pair[1]])]
        paths = ", ".join(dict.fromkeys(path for path, _ in new))
        lines = [self._line(lesson) for _, lesson in new]
        yield _section(f"From the project's notes on {paths}:", lines)

    def _on_edit(self, event: Event) -> Iterator[str]:
        from kb.checks import Checker
        from kb.git import text_of

        checker = Checker(self._workspace)
        breaches, rankings = {}, []
        for edit in event.edits[:_MOST_FILES]:
            if path := self._from_top(event.cwd / edit.path):
                before, after = edit.texts(text_of(self._checkout / path) or "")
                situation = self._base.recaller.situations.of_texts(path, before, after)
                for breach in checker.breaches(path, after, _added_lines(situation)):
                    breaches[breach] = after.split("\n")[breach.span.line - 1]
                rankings.append(self._recalled(situation))
        yield _section("This edit breaks a check:", self._warnings(breaches))
        warned_of = {breach.check.note.id for breach in breaches}
        best_first = filter(None, chain.from_iterable(zip_longest(*rankings)))
        best = [lesson for lesson in best_first if lesson.sources[0].id not in warned_of]
        best.sort(key=lambda lesson: not lesson.undone)
        lines = [
            f"{self._line(lesson)}\n  Why: {clipped('; '.join(lesson.reasons), _LONGEST_REASON)}"
            for lesson in self._untold(best[:_MOST_LESSONS])
        ]
        yield _section("From the project's notes on this edit:", lines)

    def _warnings(self, breaches: Mapping["Breach", str]) -> Iterator[str]:
        """`breaches` has the text of each breach's line. Every new one is worth a warning."""
        for (check, path, span), written in islice(breaches.items(), _MOST_BREACHES):
            if self._session.tell(f"check {check.note.id} {path}:{span.line} {written}"):
                yield f"{path}:{span.line}: {check.headline} ({self._shown(check.note.path)})"

    def _on_failure(self, event: Event) -> Iterator[str]:
        if event.text.strip():
            lines = [
                self._line(x) + (f"\n  Fix: {clipped(x.fix, _LONGEST_FIX)}" if x.fix else "")
                for x in self._untold(self._recalled(Situation(error=event.text)))
            ]
            yield _section("From the project's notes on a failure like this:", lines)

    def _at_stop(self, event: Event) -> Iterator[str]:
        from kb.agent.setup import install
        from kb.write.create import work

        if self._session.knows("reminder") or not install.reminds(self._workspace.settings):
            return
        commits = work.commits_without_entry(self._workspace)
        if commits and self._session.tell("reminder"):
            yield (
                f"{counted(len(commits), 'commit has', 'commits have')} no journal entry. If the "
                f'work is finished, run: {self._command} new-entry "TITLE" -m "What happened" '
                '--lesson "What to remember"'
            )

    def _recalled(self, situation: Situation) -> list[RecalledLesson]:
        found = self._base.recaller.recall(situation, _MOST_LESSONS)
        for remark in filter(self._session.tell, found.remarks):
            warnings.warn(remark, KbWarning, stacklevel=1)
        return found.lessons

    def _untold(self, lessons: Iterable[RecalledLesson]) -> list[RecalledLesson]:
        """The lessons that are new to the session, or that now come with a fix or an undone one.

        The best are chosen before this, or each later event would show a few weaker ones. Once
        the allowance is spent, only fixes and undone fixes are told.
        """
        new = []
        for lesson in lessons:
            news = "fix" if lesson.fix else "undone" if lesson.undone else "headline"
            length = len(self._line(lesson))
            is_allowed = news != "headline" or length <= self._allowance
            if is_allowed and self._session.tell(f"{news} {lesson.id}"):
                self._session.tell(f"headline {lesson.id}")
                self._allowance -= length
                new.append(lesson)
        return new

    def _from_top(self, file: Path) -> str | None:
        real = Path(os.path.realpath(file))
        is_inside = real.is_relative_to(self._checkout)
        return real.relative_to(self._checkout).as_posix() if is_inside else None

    def _line(self, lesson: RecalledLesson) -> str:
        source = lesson.sources[0]
        return f"{headline_of(lesson)} ({self._shown(source.path)}:{source.line})"

    def _shown(self, note_path: str) -> str:
        """A path at which the agent can read the note."""
        repository = self._workspace.repository
        path = repository.from_root(note_path)
        return path if repository.top == self._checkout else (repository.top / path).as_posix()


def _section(title: str, items: Iterable[str]) -> str:
    lines = [f"- {item}" for item in items]
    return "\n".join([title, *lines]) if lines else ""


def _added_lines(situation: Situation) -> set[int]:
    return {line for hunk in situation.hunks for line in hunk.added_lines}
