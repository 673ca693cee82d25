"""Changes to code from a real history, each made again in a scratch clone and left uncommitted."""

import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import kb
from kb.text.names import name_of

# Tests, manuals and lock files travel with a fix, but taking them back undoes nothing.
_BESIDE_THE_CODE = re.compile(
    r"(?i)(?:^|/)(?:(?:docs?|tests?|testdata|__tests__|fixtures|\.changeset)/"
    r"|test_|changelog|readme|agents|claude|go\.sum$)|[._](?:test|spec)\.|\.lock$|-lock\."
)
_MOST_FILES = 30
_FEWEST_NOTES = 10  # with fewer to choose from, three guesses find the right one by luck


class Case(NamedTuple):
    """The change that is now in the working tree. `right` holds the ids of the notes to recall."""

    commit: str
    code: list[str]
    right: set[str]


class Commit(NamedTuple):
    id: str
    notes: dict[str, str]  # git's status letter for each note file that it touched
    code: list[str]


class Clone:
    """`notes` is a folder or a file of the repository. The source is never changed."""

    def __init__(self, source: str, notes: str, revision: str, root: Path) -> None:
        self.root, self._notes = root, notes.strip("/")
        subprocess.run(["git", "clone", "-q", "--shared", "-n", source, root], check=True)
        self.tip = self.git("rev-parse", "--verify", revision).strip()
        self._skip_missing_blobs()
        (root / ".git/info/exclude").write_text("/kb.toml\n", encoding="utf-8")
        (root / "kb.toml").write_text(f"sources = [{json.dumps(self._notes)}]\n", encoding="utf-8")
        self.commits = list(self._history())

    def git(self, *arguments: str, stdin: str = "", check: bool = True) -> str:
        done = subprocess.run(
            ["git", "-c", "core.quotePath=false", *arguments],
            cwd=self.root,
            input=stdin.encode(errors="surrogateescape"),
            capture_output=True,
            check=check,
        )
        return done.stdout.decode(errors="surrogateescape")

    def _skip_missing_blobs(self) -> None:
        """A mirror may lack its largest files, and a checkout would stop at them."""
        objects = self.git("rev-list", "--objects", "--missing=print", self.tip).splitlines()
        if missing := {line[1:] for line in objects if line.startswith("?")}:
            raw = self.git(
                "log", "-m", "--raw", "--no-abbrev", "--no-renames", "--format=", self.tip
            )
            rows = (line.split(maxsplit=5) for line in raw.splitlines() if line)
            skipped = sorted({f"!/{row[5]}" for row in rows if row[3] in missing})
            self.git("sparse-checkout", "set", "--no-cone", "/*", *skipped)

    def _history(self) -> Iterator[Commit]:
        """The commits that change a few files of code, newest first."""
        options = ["--min-parents=1", "--max-parents=1", "--no-renames", "--name-status"]
        for record in self.git("log", *options, "--format=%x00%H", self.tip).split("\0")[1:]:
            commit, *rows = filter(None, record.splitlines())
            status = {row[2:]: row[0] for row in rows}
            notes = {path: letter for path, letter in status.items() if self._is_note(path)}
            code = [p for p in status if p not in notes and not _BESIDE_THE_CODE.search(p)]
            if 0 < len(code) <= _MOST_FILES:
                yield Commit(commit, notes, code)

    def _is_note(self, path: str) -> bool:
        return path.endswith(".md") and f"{path}/".startswith(f"{self._notes}/")

    def go(self, revision: str) -> None:
        self.git("checkout", "-q", "--force", "--detach", revision)
        self.git("clean", "-qfd")

    def apply(self, commit: Commit, *, reverse: bool = False) -> bool:
        """Make or take back the commit's change to code. False if none of its hunks applies."""
        arguments = ["--no-renames", f"{commit.id}^", commit.id, "--", *commit.code]
        patch = self.git("diff", *arguments, check=False)
        self.git("apply", "--reject", *(["-R"] if reverse else []), stdin=patch, check=False)
        self.git("clean", "-qf", "--", "*.rej")
        return bool(self.git("status", "--porcelain"))

    def notes(self) -> list[kb.Note]:
        return kb.KnowledgeBase.open(self.root).notes


def undone(clone: Clone) -> Iterator[Case]:
    """At the tip, the code of a commit that added one or two notes is taken back."""
    clone.go(clone.tip)
    notes = clone.notes()
    for commit in clone.commits:
        right = set()
        for path, letter in commit.notes.items():
            inside = [note for note in notes if note.path == path]
            if len(inside) > 1:
                patch = clone.git("show", "--format=", commit.id, "--", path).splitlines()
                headings = "\n".join(line for line in patch if line.startswith("+##"))
                right |= {note.id for note in inside if note.title in headings}
            elif letter == "A":
                right |= {note.id for note in inside}
        if len(right) in (1, 2):
            clone.go(clone.tip)
            if clone.apply(commit, reverse=True):
                yield Case(commit.id, commit.code, right)


def followed_up(clone: Clone) -> Iterator[Case]:
    """A commit edited an older note, or named one in a new note. Its code is changed again."""
    for commit in clone.commits:
        if not 0 < len(commit.notes) <= 3:
            continue
        clone.go(f"{commit.id}^")
        older = clone.notes()
        added = [path for path, letter in commit.notes.items() if letter == "A"]
        text = "".join(clone.git("show", f"{commit.id}:{path}") for path in added)
        right = {n.id for n in older if commit.notes.get(n.path) == "M" or name_of(n.path) in text}
        if right and len({note.path for note in older}) >= _FEWEST_NOTES and clone.apply(commit):
            yield Case(commit.id, commit.code, right)


def ordinary(clone: Clone) -> Iterator[Case]:
    """A commit that touched no note is made again. Nobody knows which notes would be right."""
    for commit in clone.commits:
        if not commit.notes:
            clone.go(f"{commit.id}^")
            if clone.apply(commit):
                yield Case(commit.id, commit.code, set())
