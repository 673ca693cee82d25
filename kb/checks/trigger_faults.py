"""The lint rule `invalid-trigger`: a trigger that cannot run, or that cannot fire."""

from collections.abc import Callable, Iterator
from functools import cache, cached_property

from kb.checks.path_filter import PathFilter
from kb.checks.patterns import NoAstGrepError
from kb.checks.trigger import Trigger
from kb.errors import KbError
from kb.lessons.standing import is_outdated
from kb.lint.rules import RULES
from kb.model import Finding
from kb.parse.records import StoredTrigger
from kb.resolve.workspace import Workspace
from kb.text.literals import in_path_pattern

_RULE = "invalid-trigger"


class RepositoryFiles:
    """Tells whether a path pattern matches any file, without trying it on each."""

    def __init__(self, workspace: Workspace) -> None:
        self._repository = workspace.repository
        self.has = cache(self._has)

    @cached_property
    def _listing(self) -> str:
        return "\0".join(["", *self._repository.files, ""])

    def _has(self, pattern: str, counts: Callable[[str], bool] = bool) -> bool:
        paths = PathFilter.of(self._repository.top, pattern)
        listing, piece, end = self._listing, in_path_pattern(pattern), 0
        while 0 <= (at := listing.find(piece, end + 1)) < len(listing):
            start, end = listing.rfind("\0", 0, at) + 1, listing.index("\0", at)
            path = listing[start:end]
            if paths.covers(path) and counts(path) and self._repository.has_file(path):
                return True
        # A file that git ignores, or one in a submodule, can still be read or named.
        return counts(path := pattern.lstrip("/")) and self._repository.has_file(path)


def invalid_triggers(workspace: Workspace) -> Iterator[Finding]:
    store, files, seen = workspace.store, RepositoryFiles(workspace), set()
    for note in store.with_trait("triggers"):
        for lesson in store.detail(note).with_overview:
            for trigger in () if is_outdated(workspace, lesson) else lesson.triggers:
                # A trigger of a whole note or file is listed by several lessons.
                if (key := (note.path, trigger.line, str(trigger.written))) not in seen:
                    seen.add(key)
                    fault = _fault(workspace, files, note.path, trigger)
                    if not (fault or lesson.reviewed or trigger.is_dismissal):
                        fault = "stays silent until the note is reviewed with kb accept"
                    if fault:
                        message, severity = f"a trigger of {note.id} {fault}", RULES[_RULE].severity
                        yield Finding(_RULE, severity, note.path, trigger.line, 1, message, fault)


def _fault(workspace: Workspace, files: RepositoryFiles, path: str, written: StoredTrigger) -> str:
    try:
        Trigger(workspace.repository.top, written)
    except NoAstGrepError:
        pass  # the note is in order
    except KbError as error:
        return f"cannot run: {str(error).rstrip('.')}"
    wanted = written.wanted_paths
    # Lessons from another repository are also meant for projects that have other files.
    is_own = not workspace.repository.from_root(path).startswith("../")
    if not (wanted and is_own) or any(map(files.has, wanted)):
        return ""
    moved = (workspace.history.fate(pattern.lstrip("/")) for pattern in wanted)
    hints = [f". {fate.old} is now {fate.new}" for fate in moved if fate and fate.new]
    return f"has no files: none matches {', '.join(wanted)}{''.join(hints[:1])}"
