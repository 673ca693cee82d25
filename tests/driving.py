"""Driving kb as a user does, on real files and real git repositories."""

import io
import json
import os
import shutil
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest

from kb import KnowledgeBase, cli

PROJECT = Path(__file__).parents[1]
SHARED = PROJECT.parent / "shared"
BIN = Path(sys.executable).parent
EVERYTHING = bool(os.environ.get("KB_TEST_EVERYTHING"))


def tool(name, *places):
    """The path of a program or file. Without it the test skips, or in CI fails."""
    found = next(
        (str(PROJECT / at) for at in places if (PROJECT / at).exists()), shutil.which(name)
    )
    if not found:
        (pytest.fail if EVERYTHING else pytest.skip)(f"{name} is not installed; see .ci/run")
    return found


def sample(name):
    if not (SHARED / "samples" / name).exists():
        pytest.skip("the samples are not here")
    return SHARED / "samples" / name


class Result(NamedTuple):
    status: int
    out: str
    err: str


class Base:
    def __init__(self, root):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)

    def write(self, files):
        for name, content in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )
        return self

    def copy(self, folder):
        return self.write(Base(folder).files())

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def files(self):
        paths = (path for path in self.root.rglob("*") if path.is_file())
        found = {path.relative_to(self.root).as_posix(): path for path in paths}
        return {
            name: path.read_bytes() for name, path in found.items() if not name.startswith(".git/")
        }

    def run(self, *arguments, stdin=""):
        out, err = io.StringIO(), io.StringIO()
        given = io.TextIOWrapper(io.BytesIO(stdin.encode()))
        with redirect_stdout(out), redirect_stderr(err), mock.patch.object(sys, "stdin", given):
            status = cli.run(["--root", str(self.root), *map(str, arguments)])
        return Result(status, out.getvalue(), err.getvalue())

    def ok(self, *arguments, stdin=""):
        result = self.run(*arguments, stdin=stdin)
        assert result.status == 0, result
        return result

    def refused(self, *arguments):
        """The message of a command that must fail and change nothing."""
        before = self.files()
        result = self.run(*arguments)
        assert result.status == 2, result
        assert self.files() == before
        return result.err

    def json(self, *arguments, stdin=""):
        result = self.run(*arguments, "--json", stdin=stdin)
        assert result.status in (0, 1), result
        return json.loads(result.out)

    def spawn(self, *arguments, **options):
        options = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
        } | options
        return subprocess.Popen(
            [BIN / "kb", *map(str, arguments)], cwd=self.root, text=True, **options
        )

    def process(self, *arguments, stdin="", **options):
        child = self.spawn(*arguments, stdin=subprocess.PIPE, **options)
        out, err = child.communicate(stdin, timeout=120)
        return Result(child.returncode, out, err)

    def open(self):
        return KnowledgeBase.open(self.root)

    def note(self, text, name="a.md"):
        """The first note of a file with this text."""
        return next(note for note in self.write({name: text}).open().notes if note.path == name)

    def findings(self):
        return [f"{f.path}:{f.line} {f.rule}" for f in self.open().lint() if f.severity != "info"]

    def targets(self, reference, kind="link"):
        return [e["target"] for e in self.json("links", reference)["outgoing"] if e["kind"] == kind]

    def meanings(self):
        """For each note file, where its links lead: a path, and the line of any anchor."""
        workspace = self.open().workspace
        found = {path: [] for path in workspace.store.files}
        for note in workspace.store.everything:
            for _, target in workspace.resolver.targets(note):
                path = target.note.path if target.note else target.file
                found[note.path].append((path, target.place and target.place.line))
        return found

    def git(self, *arguments, when=None):
        dates = {"GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when} if when else {}
        done = subprocess.run(
            ["git", *map(str, arguments)],
            cwd=self.root,
            env=os.environ | dates,
            check=True,
            capture_output=True,
            text=True,
        )
        return done.stdout.strip()

    def commit(self, message, files=None, when=None):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message, when=when)
        return self.git("rev-parse", "--short=7", "HEAD")
