"""The ways to make a `Situation`."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from kb import git
from kb.errors import KbError
from kb.git.merge_base import merge_base
from kb.model import LineRange
from kb.recall.situation import Hunk, Situation
from kb.resolve.workspace import Workspace

StrPath = str | os.PathLike[str]
# `a.py:12`, `a.py:12-20`, a compiler's `a.py:12:5:`, and GitHub's `a.py#L12-L20`.
_LINES = re.compile(r"(?::|#L)(\d{1,9})(?:-L?(\d{1,9})|:\d+)?:?$")


class Situations:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._top = workspace.repository.top

    def of_request(
        self,
        given: Sequence[StrPath] = (),
        diff: bool = False,
        base: str | None = None,
        error: str | None = None,
        about: str | None = None,
    ) -> Situation:
        """What the arguments of `kb recall` describe. With none, the uncommitted changes."""
        is_bare = not given and error is None and about is None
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
        return replace(found, error=error or "", words=about or "")

    def of_change(self, base: str | None = None) -> Situation:
        """The uncommitted work, and with `base` the commits since the merge base with it."""
        from kb.recall import changes

        if not self._workspace.settings.git_top:
            root = self._workspace.settings.root
            raise KbError(f"{root} is not in a git repository, so there is no diff.")
        start = git.commit_id(self._top, "HEAD") if base is None else merge_base(self._top, base)
        return changes.since(self._workspace, start)

    def of_path(self, given: StrPath) -> Situation:
        """A file, a folder, or `PATH:LINE[-LINE]`."""
        path = self.located(given)
        numbers = _LINES.search(os.fspath(given))
        if not numbers:
            return Situation(paths=[path])
        first, last = sorted((int(numbers[1]), int(numbers[2] or numbers[1])))
        return replace(self._of_lines(path, None, max(first, 1), max(last, 1)), paths=[path])

    def of_file(self, path: str, text: str | None = None) -> Situation:
        """Every line of a file, in `text` or else on disk."""
        return self._of_lines(path, text, 1, None)

    def _of_lines(self, path: str, text: str | None, first: int, last: int | None) -> Situation:
        from kb.recall import changes

        text = (changes.text_of(self._top / path) or "") if text is None else text
        seen = text.removesuffix("\n").split("\n")[first - 1 : last]
        hunks = [Hunk(LineRange(path, first, last or len(seen)), path, first, seen, seen)]
        hunks = changes.with_names(hunks, {path: text}) if last else hunks
        return Situation(hunks=hunks, old_texts={path: text})

    def of_texts(self, path: str, before: str | None, after: str) -> Situation:
        """A file's text before and after an edit. With `before` None, the committed text."""
        from kb.recall import changes, text_diff

        is_note = self._workspace.repository.to_root(path) in self._workspace.store.files
        if is_note or path.startswith(("/", "../")) or changes.is_generated(path, after):
            return Situation()
        edit = text_diff.between(path, self._committed(path) if before is None else before, after)
        return replace(edit, strict=True)

    def _committed(self, path: str) -> str:
        if not self._workspace.settings.git_top:
            return ""
        blob = git.line(self._top, "rev-parse", "-q", "--verify", f"HEAD:{path}")
        return git.ask(self._top, "cat-file", "blob", blob) if blob else ""

    def of_prompt(self, text: str) -> Situation:
        """Words that were not addressed to kb, so that only a sure match is worth showing."""
        return Situation(words=text, strict=True)

    def located(self, given: StrPath) -> str:
        """A path from the top, given from the current folder, the root or the top."""
        text = _LINES.sub("", os.fspath(given).replace("\\", "/"))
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
