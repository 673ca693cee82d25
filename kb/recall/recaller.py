"""The service that every command, hook and editor asks for lessons.

Situation -> reasons (exact evidence, triggers, guesses with a confidence) -> matches -> answer.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from kb.lessons import stale
from kb.model import Recall, RecalledLesson
from kb.recall import choosing
from kb.recall.budget import LIMIT
from kb.recall.evidence.citers import MOST_NOTES
from kb.recall.gathering import Gatherer
from kb.recall.guessing.model import FLOOR
from kb.recall.matches import Match, matched, ordered
from kb.recall.reasons import EXACT, Reason
from kb.recall.recalled import recalled
from kb.recall.situation import Situation
from kb.resolve.workspace import Workspace
from kb.text.names import name_of

_OVERHEARD_FLOOR = 0.75  # for a prompt, since nobody asked and most prompts are about other things
_MOST_CANDIDATES = 1000
_MOST_EXAMINED = 30  # lessons that are looked at for being stale


class Recaller:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._gatherer = Gatherer(workspace)
        self.triggers = self._gatherer.triggers
        self.situations = self._gatherer.situations

    def warm(self) -> None:
        """Do now what a hook would not wait for."""
        from kb.recall.guessing import past_changes

        _ = self._gatherer.index, self._workspace.history.changes
        if self._workspace.settings.git_top:
            with self._gatherer.or_remark(""):
                past_changes.before(self._workspace, "")

    def matches(
        self, situation: Situation, most_notes: int = MOST_NOTES, candidates: int = 0
    ) -> list[Match]:
        """Every lesson with any reason, whatever its confidence, best first."""
        self._gatherer.remarks = list(situation.remarks)
        reasons = self._gatherer.of(situation, most_notes, candidates)
        # Whoever brings a file or an error wants a card's causes and dead ends as well.
        whole = situation.is_only_paths or bool(situation.error)
        return ordered(matched(self._workspace, reasons, situation.text, whole=whole))

    def recall(self, situation: Situation, limit: int = 0, most_notes: int = MOST_NOTES) -> Recall:
        """The lessons that apply, best first. A `limit` of 0 takes all.

        Of the notes that cite a file or folder, the newest `most_notes` are read.
        """
        floor = _OVERHEARD_FLOOR if situation.is_overheard else FLOOR
        shown, fired = choosing.chosen(self.matches(situation, most_notes), floor, situation.size)
        # Doubtful triggers are counted, and shown to whoever then asks for more than usual.
        held_back = fired if 0 < limit <= LIMIT else []
        return self._answer(situation, shown + fired, limit, held_back)

    def candidates(self, situation: Situation, count: int, *, with_features: bool) -> Recall:
        """The best lessons, whatever their confidence."""
        count = min(count or _MOST_CANDIDATES, _MOST_CANDIDATES)
        matches = self.matches(situation, candidates=count)
        return replace(
            self._answer(situation, matches, count, with_features=with_features), omitted=0
        )

    def about_file(self, path: str, limit: int = LIMIT) -> Recall:
        """The lessons that are about this file. `omitted` counts the others that cite it.

        It reads the catalogue alone, so it suits a hook.
        """
        reasons, every = self._gatherer.about_file(path)
        found = self._quickly(reasons, path, limit)
        return replace(found, omitted=max(every - len(found.lessons), 0))

    def on_lines(self, path: str, text: str | None = None) -> list[RecalledLesson]:
        """The lessons tied to lines of this file, or of its unsaved `text`, with their `places`."""
        reasons = self._gatherer.in_text(self.situations.of_file(path, text))
        return self._quickly(reasons, path, 0).lessons

    def _quickly(self, reasons: Iterable[Reason], path: str, limit: int) -> Recall:
        self._gatherer.remarks = []
        return self._answer(None, ordered(matched(self._workspace, reasons, name_of(path))), limit)

    def _answer(
        self,
        situation: Situation | None,
        matches: Sequence[Match],
        limit: int,
        held_back: Sequence[Match] = (),
        *,
        with_features: bool = False,
    ) -> Recall:
        """Without a `situation`, git is not asked for symbols that the code has lost."""
        workspace = self._workspace
        tellings = choosing.distinct(workspace, matches)
        shown = [match for match in tellings if match not in held_back]
        examined = [tellings[match][0] for match in shown[:_MOST_EXAMINED]]
        lost = {} if situation else stale.lost_files(workspace, examined)
        if situation and examined:
            with self._gatherer.or_remark("Advice about code that is gone is not marked"):
                lost = stale.marks(workspace, examined, situation.changed, situation.hunks)
        marks = {match: lost.get(tellings[match][0].id, ()) for match in shown}

        def is_behind(match: Match) -> tuple[bool, bool]:
            is_gone = not (match.has(*EXACT) or all(one.now for one in marks[match]))
            return not match.lesson.reviewed, is_gone

        lessons, fixes = [], set()
        for match in sorted(shown, key=is_behind)[: limit or None]:
            told = (x.fix for x in tellings[match] if situation and situation.error)
            fix = next(filter(None, told), "")
            new_fix = "" if fix in fixes else fix
            fixes.add(fix)
            about = tellings[match], marks[match], new_fix
            lessons.append(recalled(workspace, match, *about, with_features=with_features))
        remarks = dict.fromkeys([*self._gatherer.remarks, *map(str, self.triggers.failures)])
        return Recall(lessons, len(tellings) - len(lessons), remarks=tuple(remarks))
