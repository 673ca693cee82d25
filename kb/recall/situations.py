"""The ways to make a `Situation`."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from kb import git
from kb.checks import Triggers
from kb.errors import KbError
from kb.model import LineRange, StrPath
from kb.recall.situation import Situation
from kb.resolve.workspace import Workspace
from kb.text.names import LINE_NUMBERS

_MOST_MESSAGES = 50
_NO_CHANGE = "nothing has changed. For the commits of a branch, give --base and where it began"


class Situations:
    def __init__(self, workspace: Workspace, triggers: Triggers) -> None:
        self._triggers = triggers
        self._workspace = workspace
        self._top = workspace.repository.top

    def of_request(
        self,
        given: Sequence[StrPath] = (),
        diff: bool = False,
        base: str | None = None,
        error: str | None = None,
        about: str | None = None,
        command: str | None = None,
    ) -> Situation:
        """What the arguments of `kb recall` describe. With none, the uncommitted changes."""
        is_bare = not given and error is None and about is None and command is None
        if is_bare and not diff and base is None and not self._workspace.settings.git_top:
            raise KbError("nothing to recall for. Give a path, --error TEXT or --about TEXT.")
        found = self.of_change(base) if diff or is_bare or base is not None else Situation()
        for path in given:
            more = self.of_path(path)
            if more.paths[0] in found.new_texts:  # one file cannot be blamed against two texts
                more = Situation(paths=more.paths)
            found = replace(
                found,
                paths=[*found.paths, *more.paths],
                hunks=[*found.hunks, *more.hunks],
                old_texts={**found.old_texts, **more.old_texts},
                remarks=[*found.remarks, *more.remarks],
            )
        return replace(found, error=error or "", command=command or "", about=about or found.about)

    def of_change(self, base: str | None = None) -> Situation:
        """The uncommitted work, and with `base` the commits since the merge base with it.

        The messages of those commits describe the change.
        """
        if not self._workspace.settings.git_top:
            root = self._workspace.settings.root
            raise KbError(f"{root} is not in a git repository, so there is no diff.")
        if base is None:
            return self.since(git.commit_id(self._top, "HEAD"))
        start = git.merge_base(self._top, base)
        commits = git.log(self._top, without=[start], limit=_MOST_MESSAGES)
        said = [commit.subject for commit in commits] + [commit.body for commit in commits]
        found = self.since(start)
        return replace(found, about="\n".join(said)) if found.hunks else found

    def since(self, commit: str | None) -> Situation:
        """All that differs from `commit`, which is None before the first one, but for the notes."""
        notes: list[str] = []

        def is_code(path: str) -> bool:
            if is_note := self._workspace.is_note(path):
                notes.append(path)
            return not is_note

        change = git.change_since(self._top, commit, is_code, self._triggers.asks_for)
        found = replace(_of(change), base=commit or "")
        if change.failure:
            remark = f"only the names of the changed files were read. {change.failure}"
            return Situation(paths=list(change.texts), changed=change.paths, remarks=[remark])
        return found if change.paths or notes else replace(found, remarks=[_NO_CHANGE])

    def of_path(self, given: StrPath) -> Situation:
        """A file, a folder, or `PATH:LINE[-LINE]`."""
        path = self.located(given)
        numbers = LINE_NUMBERS.search(os.fspath(given))
        if not numbers:
            return Situation(paths=[path])
        first, last = sorted((int(numbers[1]), int(numbers[2] or numbers[1])))
        return replace(self._of_lines(path, None, max(first, 1), max(last, 1)), paths=[path])

    def of_file(self, path: str, text: str | None = None) -> Situation:
        """Every line of a file, in `text` or else on disk."""
        return self._of_lines(path, text, 1, None)

    def _of_lines(self, path: str, text: str | None, first: int, last: int | None) -> Situation:
        file, remarks = self._top / path, []
        if text is None and (text := git.text_of(file)) is None:
            text = ""
            if os.path.isfile(file):
                remarks.append(f"skipped the lines of {path}: binary, or larger than 1 MB")
        seen = text.removesuffix("\n").split("\n")[first - 1 : last]
        hunks = [git.Hunk(LineRange(path, first, last or len(seen)), path, first, seen, seen)]
        hunks = git.described(hunks, {path: text}) if last else hunks
        return Situation(hunks=hunks, old_texts={path: text}, remarks=remarks)

    def of_texts(self, path: str, before: str | None, after: str, about: str = "") -> Situation:
        """A file's text before and after an edit. With `before` None, the committed text."""
        if self._workspace.is_note(path) or path.startswith(("/", "../")):
            return Situation()
        if before is None:
            before = git.committed_text(self._top, path) if self._workspace.settings.git_top else ""
        change = git.change_between(path, before, after)
        old_texts = {path: (before or "").replace("\r\n", "\n")} if change.texts else {}
        return replace(_of(change), old_texts=old_texts, about=about if change.hunks else "")

    def located(self, given: StrPath) -> str:
        """A path from the top, given from the current folder, the root or the top."""
        text = LINE_NUMBERS.sub("", os.fspath(given).replace("\\", "/"))
        for spelled in self._spellings(text):
            if spelled.is_relative_to(self._top):
                return spelled.relative_to(self._top).as_posix()
        return posixpath.normpath(text)

    def _spellings(self, text: str) -> Iterator[Path]:
        here = Path.cwd()
        starts = [here] if here.is_relative_to(self._top) else []
        starts += [self._workspace.settings.root, self._top]
        options = [Path(os.path.normpath(start / text)) for start in starts]
        file = next((option for option in options if os.path.exists(option)), options[-1])
        yield file
        yield Path(os.path.realpath(file))
        yield Path(os.path.realpath(here / text))


def _of(change: "git.Change") -> Situation:
    remarks = list(change.skipped.remarks())
    return Situation(
        hunks=change.hunks, new_texts=change.texts, changed=change.paths, remarks=remarks
    )
