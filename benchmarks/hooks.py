"""How much the hooks say in a session made from real commits, and whether they catch an undone fix.

Events have Claude Code's format, and each goes through `kb agent hook` as a process of its own.
"""

import json
import os
import re
import subprocess
import tempfile
import uuid
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import click

import kb
from benchmarks.replay_cases import Case, Clone, ordinary, undone
from benchmarks.table import KB

_EVENTS = 30
_MOST_CHARACTERS = 6000
_FILES_OF_A_COMMIT, _EDITS_OF_A_FILE = 3, 2  # so that one large commit does not fill a session


class Session:
    def __init__(self, clone: Clone, verbose: bool) -> None:
        self._clone = clone
        self._verbose = verbose
        self._id = str(uuid.uuid4())

    def send(self, name: str, label: str, **fields: object) -> str:
        event = {"hook_event_name": name, "session_id": self._id, **fields}
        printed = self.run("agent", "hook", stdin=json.dumps(event))
        said = json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed else ""
        if self._verbose:
            click.echo(f"> {label}\n{said}".strip(), err=True)
        return str(said)

    def run(self, *arguments: str, stdin: str = "") -> str:
        done = subprocess.run(
            [KB, *arguments], cwd=self._clone.root, input=stdin, capture_output=True, text=True
        )
        if done.returncode or "hook skipped" in done.stderr:
            raise click.ClickException(done.stderr)
        if "warning" in done.stderr:
            click.echo(done.stderr.strip(), err=True)
        return done.stdout

    def read(self, path: str) -> str:
        arguments = {"file_path": str(self._clone.root / path)}
        return self.send("PostToolUse", f"read {path}", tool_name="Read", tool_input=arguments)

    def edits(self, path: str) -> Iterator[str]:
        """The file's uncommitted change, with an edit for each hunk as an agent would make them."""
        file = {"file_path": str(self._clone.root / path)}
        hunks = re.split(r"(?m)^@@.*\n", self._clone.git("diff", "--", path))[1:]
        for hunk in hunks:
            old, new = ("".join(re.findall(f"(?m)^[ {sign}](.*\n)", hunk)) for sign in "-+")
            arguments = {**file, "old_string": old, "new_string": new}
            yield self.send("PostToolUse", f"edit {path}", tool_name="Edit", tool_input=arguments)
        if not hunks:  # a new file
            yield self.send("PostToolUse", f"write {path}", tool_name="Write", tool_input=file)


def _changed(clone: Clone, case: Case) -> list[str]:
    listed = clone.git("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")
    return [path for path in case.code if f" {path}\0" in listed]


def _answers(clone: Clone, cases: Iterator[Case], verbose: bool) -> Iterator[str]:
    """The start, then for each commit its subject as a prompt, and reads and edits of its files."""
    session = Session(clone, verbose)
    for number, case in enumerate(cases):
        session.run("index")  # a hook would stay silent after so large a change of the notes
        if number == 0:
            yield session.send("SessionStart", "start", source="startup")
        subject = clone.git("log", "-1", "--format=%s", case.commit).strip()
        yield session.send("UserPromptSubmit", f"prompt {subject}", prompt=subject)
        for path in _changed(clone, case)[:_FILES_OF_A_COMMIT]:
            yield session.read(path)
            yield from islice(session.edits(path), _EDITS_OF_A_FILE)


def _is_caught(clone: Clone, case: Case, verbose: bool) -> bool:
    """Whether an edit brings up the note, although the file was read first."""
    session = Session(clone, verbose)
    session.run("index")
    lessons = kb.KnowledgeBase.open(clone.root).lessons()
    right = [f"({s.path}:{s.line})" for x in lessons for s in x.sources if s.id in case.right]
    for path in _changed(clone, case):
        session.read(path)
        if any(source in said for said in session.edits(path) for source in right):
            return True
    return False


@click.command()
@click.argument("repository")
@click.argument("notes")
@click.option("--rev", default="HEAD", help="The newest commit to replay.")
@click.option("--sessions", default=1, help="Sessions of 30 events, going back in the history.")
@click.option("--most", default=40, help="Fixes to undo.")
@click.option("--verbose", is_flag=True, help="Print each event and its answer on stderr.")
def main(repository: str, notes: str, rev: str, sessions: int, most: int, verbose: bool) -> None:
    """NOTES is the folder or file of notes inside REPOSITORY, which is cloned and not changed."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["KB_CACHE_DIR"] = str(Path(folder, "cache"))
        os.environ["CLAUDE_PROJECT_DIR"] = str(Path(folder, "clone"))
        clone = Clone(repository, notes, rev, Path(folder, "clone"))
        cases = ordinary(clone)
        for _ in range(sessions):
            said = list(islice(_answers(clone, cases, verbose), _EVENTS))
            click.echo(
                f"{len(said)} events, {sum(map(bool, said))} answered, {sum(map(len, said)):,} "
                f"characters (target: at most {_MOST_CHARACTERS:,})"
            )
        caught = [_is_caught(clone, case, verbose) for case in islice(undone(clone), most)]
        click.echo(f"{sum(caught)} of {len(caught)} undone fixes caught")


if __name__ == "__main__":
    main()
