"""What an agent is told for each kind of event. It did not ask, so each thing is said once."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

from kb.agent.adapters.adapter import Adapter
from kb.agent.observing import Observed, last_prompt
from kb.agent.project_root import kb_command
from kb.agent.session import Memory, Session
from kb.api import KnowledgeBase
from kb.errors import warn
from kb.model import Recall, RecalledLesson, Source
from kb.recall import Situation, advice_of, headline_of
from kb.text import rule_files
from kb.text.names import clipped

if TYPE_CHECKING:
    from kb.agent.work_tree import FileEdit
    from kb.checks import Breach

_MOST_LESSONS = 3
_MOST_ASKED_FOR = 20  # where the agent has read some of the best lessons already
_MOST_BREACHES = 5
_LONGEST_REASON = 160
_LONGEST_FIX = 400
_LONGEST_ADVICE = _LONGEST_FAULT = 240
_KEPT_FROM_READS = 1000  # characters of the allowance, for edits and prompts, which say more


class Briefing:
    """`checkout` is the top of the work tree in which the agent works."""

    def __init__(
        self, base: KnowledgeBase, agent: Adapter, session: Session, memory: Memory, checkout: Path
    ) -> None:
        self._base = base
        self._workspace = base.workspace
        self._agent = agent
        self._session = session
        self._memory = memory
        self._checkout = checkout
        self._kb = kb_command(base.workspace.settings)
        self._allowance = session.allowance()
        self._room = _MOST_LESSONS
        self._failed_checks: list[str] = []

    def of(self, observed: Observed) -> str:
        return "\n\n".join(filter(None, self._sections(observed)))

    def _sections(self, observed: Observed) -> Iterator[str]:
        """One command can read, edit and fail. The most urgent comes first, as room is short."""
        if observed.is_start:
            yield from self._at_start()
        if observed.error:
            yield self._listed("a failure like this", Situation(error=observed.error))
        if observed.edits:
            yield from self._on_edit(observed.edits)
        if observed.command:
            self._session.tell(f"command {observed.command}")
            yield self._listed("this command", Situation(command=observed.command))
        if observed.prompt:
            lessons = self._recalled(Situation(about=observed.prompt, is_overheard=True))
            yield self._told("this task", lessons, in_full=False)
        if observed.reads:
            yield self._on_read(observed.reads)
        if observed.is_stop:
            yield self._at_stop()
        else:
            yield _section("kb cannot use these until they are mended:", self._faults(observed))

    def _at_start(self) -> Iterator[str]:
        from kb.agent import session_start

        kb, workspace = self._kb, self._workspace
        entries = _section(
            f"Recent journal entries ({kb} show ID):", session_start.entries(workspace)
        )
        tasks = _section(f"Open work ({kb} todo):", session_start.tasks(workspace))
        if self._session.tell(f"start {entries} {tasks}"):
            yield from (entries, tasks)

    def _on_read(self, paths: Sequence[str]) -> str:
        self._allowance -= _KEPT_FROM_READS
        found = [
            (path, lesson)
            for path in paths
            for lesson in self._best(partial(self._base.recaller.about_file, path))
        ]
        new = [
            (path, line)
            for path, lesson in found[:_MOST_LESSONS]
            for line in self._untold([lesson], in_full=False)
        ]
        named = ", ".join(dict.fromkeys(path for path, _ in new))
        return _section(f"From the project's notes on {named}:", (line for _, line in new))

    def _on_edit(self, edits: Sequence["FileEdit"]) -> Iterator[str]:
        from kb.checks import Checker

        checker, intent = Checker(self._workspace), last_prompt(self._memory)
        breaches, rankings = {}, []
        for path, before, after in edits:
            situation = self._base.recaller.situations.of_texts(path, before, after, intent)
            added = {line for hunk in situation.hunks for line in hunk.added_lines}
            for breach in checker.breaches(path, after, added):
                breaches[breach] = after.split("\n")[breach.span.line - 1]
            rankings.append(self._recalled(situation))
        yield _section("This edit breaks a check:", self._warnings(breaches))
        warned_of = {breach.check.note.id for breach in breaches}
        best_first = filter(None, chain.from_iterable(zip_longest(*rankings)))
        best = [lesson for lesson in best_first if lesson.sources[0].id not in warned_of]
        best.sort(key=lambda lesson: (not lesson.undone, not lesson.triggered))
        self._failed_checks = list(map(str, checker.failures))
        yield self._told("this edit", best[:_MOST_LESSONS])

    def _warnings(self, breaches: Mapping["Breach", str]) -> Iterator[str]:
        """`breaches` has the text of each breach's line. Every new one is worth a warning."""
        for (check, path, span), written in islice(breaches.items(), _MOST_BREACHES):
            if self._session.tell(f"check {check.note.id} {path}:{span.line} {written}"):
                yield f"{path}:{span.line}: {check.headline} ({self._shown(check.note.path)})"

    def _at_stop(self) -> str:
        from kb.agent import stopping
        from kb.agent.setup import installed

        if not installed.reminds(self._workspace.settings.top):
            return ""
        session, memory = self._session, self._memory
        return stopping.for_a_lesson(self._base, session, memory, self._kb) or (
            stopping.for_an_entry(self._workspace, session, memory, self._checkout, self._kb)
        )

    def _listed(self, subject: str, situation: Situation) -> str:
        return self._told(subject, self._recalled(situation))

    def _faults(self, observed: Observed) -> Iterator[str]:
        """Faults go into the answer, because agents do not show what a hook prints on stderr."""
        if observed.is_start:
            faults = self._workspace.skipped()
        else:
            faults = [*map(str, self._base.recaller.triggers.failures), *self._failed_checks]
        for fault in (clipped(fault, _LONGEST_FAULT) for fault in faults[:_MOST_LESSONS]):
            if len(fault) <= self._allowance and self._session.tell(f"fault {fault}"):
                self._allowance -= len(fault)
                yield fault

    def _recalled(self, situation: Situation) -> list[RecalledLesson]:
        return self._best(partial(self._base.recaller.recall, situation))

    def _best(self, ask: Callable[[int], Recall]) -> list[RecalledLesson]:
        """The best lessons that the agent has not read in its own files. `ask` takes a limit."""
        found = ask(_MOST_LESSONS)
        for remark in filter(self._session.tell, found.remarks):
            warn(remark)
        if found.omitted and any(map(self._has_read, found.lessons)):
            found = ask(_MOST_ASKED_FOR)
        return [lesson for lesson in found.lessons if not self._has_read(lesson)][:_MOST_LESSONS]

    def _has_read(self, lesson: RecalledLesson) -> bool:
        return any(map(self._is_own_file, lesson.sources))

    def _is_own_file(self, source: Source) -> bool:
        """Whether the agent loads this file unasked, as its instructions or as one of its rules."""
        store, repository = self._workspace.store, self._workspace.repository
        path = repository.from_root(source.path)
        if rule_files.is_rule_file(path):
            front_matter = store.detail(store.notes_in(source.path)[0]).meta
            return rule_files.loaded_by(path, front_matter) == self._agent.name
        if path not in self._agent.instruction_files(repository.top):
            return False
        from kb.agent.setup import install

        return repository.top / path in install.files_read_by(repository.top, self._agent)

    def _told(
        self, subject: str, lessons: Iterable[RecalledLesson], *, in_full: bool = True
    ) -> str:
        title = f"From the project's notes on {subject}:"
        return _section(title, self._untold(lessons, in_full=in_full))

    def _untold(self, lessons: Iterable[RecalledLesson], *, in_full: bool) -> Iterator[str]:
        """The lessons that are new to the session, or that now come with a firmer reason.

        The best are chosen before this, or each later event would show a few weaker ones. Once
        the allowance is spent, only fixes and undone fixes are told.
        """
        for lesson in lessons:
            urgent = "fix" if lesson.fix else "undone" if lesson.undone else ""
            # A headline that came with a read must not keep the lesson from a later edit.
            news = urgent or ("trigger" if lesson.triggered and in_full else "headline")
            text = self._in_full(lesson) if in_full else self._line(lesson)
            is_allowed = urgent or len(text) <= self._allowance
            if self._room and is_allowed and self._session.tell(f"{news} {lesson.id}"):
                self._session.tell(f"headline {lesson.id}")
                self._allowance -= len(text)
                self._room -= 1
                yield text

    def _line(self, lesson: RecalledLesson) -> str:
        source = lesson.sources[0]
        return f"{headline_of(lesson)} ({self._shown(source.path)}:{source.line}) [[{lesson.id}]]"

    def _in_full(self, lesson: RecalledLesson) -> str:
        place = lesson.places[0] if lesson.triggered and lesson.places else None
        lines = [(f"{place.path}:{place.line}: " if place else "") + self._line(lesson)]
        if lesson.fix:
            lines.append(f"Fix: {clipped(lesson.fix, _LONGEST_FIX)}")
        elif advice := advice_of(lesson):
            lines.append(f"Do: {clipped(advice, _LONGEST_ADVICE)}")
        if lesson.triggered or not lesson.fix:
            lines.append(f"Why: {clipped('; '.join(lesson.reasons), _LONGEST_REASON)}")
        return "\n  ".join(lines)

    def _shown(self, note_path: str) -> str:
        """A path at which the agent can read the note."""
        repository = self._workspace.repository
        path = repository.from_root(note_path)
        return path if repository.top == self._checkout else (repository.top / path).as_posix()


def _section(title: str, items: Iterable[str]) -> str:
    lines = [f"- {item}" for item in items]
    return "\n".join([title, *lines]) if lines else ""
