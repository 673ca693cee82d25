"""A writer that fails, is killed or races with someone else loses nothing."""

import errno
import itertools
import json
import ntpath
import os
import signal
import subprocess
import sys
from pathlib import Path, PureWindowsPath

import pytest

from kb.errors import KbError
from kb.system import files
from kb.text import limits
from kb.write import transaction
from kb.write.edits import Edit, Rewrite
from kb.write.importing import importing
from kb.write.refactor import move, moving
from tests.driving import Base

NOTES = {
    "go/new.md": "x",
    "was/old.md": "Precious [a](../a.md) [[old]] [[gone]]",
    "was/i.png": "",
    "a.md": "[[old]] [[new]] [o](was/old.md) ![](was/i.png)",
    "b.md": "[[old]]",
}
COMMANDS = [("mv", "old", "sub/new"), ("mv", "was", "is/now"), ("import", "was")]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and owners")


def prepared(folder):
    base = Base(folder).write(NOTES)
    base.ok("lint", "--write-baseline")
    return base


def stop_at(patch, number, stop):
    """Call `stop` in place of that step of changing a name on disk."""
    steps = itertools.count()
    for name in ("replace", "rename", "link", "unlink"):

        def step(*paths, act=getattr(os, name), **options):  # noqa: B008
            if "/notes/" in str(paths[-1]) and ".tmp" not in str(paths[-1]):
                if next(steps) == number:
                    stop()
            return act(*paths, **options)

        patch.setattr(os, name, step)


@pytest.mark.parametrize("command", COMMANDS)
def test_ctrl_c_at_any_step_leaves_all_or_nothing(tmp_path, monkeypatch, command):
    def interrupt():
        raise KeyboardInterrupt

    for number in itertools.count():
        base = prepared(tmp_path / str(number) / "notes")
        before = base.files(), sorted(base.root.rglob("*"))
        with monkeypatch.context() as patch:
            patch.chdir(base.root)
            stop_at(patch, number, interrupt)
            if base.run(*command).status == 0 or moving.UNFINISHED in base.files():
                break
        assert (base.files(), sorted(base.root.rglob("*"))) == before, number
    assert number >= 3
    assert base.findings() == []


@posix_only
@pytest.mark.parametrize("command", COMMANDS)
def test_a_killed_run_is_completed_by_running_it_again(tmp_path, monkeypatch, command):
    monkeypatch.chdir((whole := prepared(tmp_path / "whole")).root)
    whole.ok(*command)
    for number in itertools.count():
        monkeypatch.chdir((base := prepared(tmp_path / str(number) / "notes")).root)
        if not (child := os.fork()):
            stop_at(monkeypatch, number, lambda: os.kill(os.getpid(), signal.SIGKILL))
            os._exit(base.run(*command).status)
        if os.waitpid(child, 0)[1] == 0:
            break
        assert any(b"Precious" in data for name, data in base.files().items() if ".md" in name)
        files._remove_stale.cache_clear()
        base.ok(*command)
        assert base.files() == whole.files(), number
    assert number >= 3


def test_moves_at_once_take_turns(base):
    base.write({f"{name}.md": "[[a]] [[b]] [[c]]" for name in "abc"})
    children = [base.spawn("mv", name, name * 2) for name in "abc"]
    assert [(child.communicate(), child.returncode)[1] for child in children] == [0, 0, 0]
    assert base.read("aa.md") == "[[aa]] [[bb]] [[cc]]"


def test_an_unfinished_move_is_not_mixed_with_another(base):
    saved = {"command": ["a", "c"], "rename": ["a.md", "c.md"], "rewrites": [["b.md", "1", "2"]]}
    base.write({"a.md": "", "b.md": "2", moving.UNFINISHED: json.dumps(saved)})
    assert "kb mv a c" in base.refused("mv", "b", "d")
    base.write({moving.UNFINISHED: json.dumps(saved | {"rewrites": [["../x", "1", None]]})})
    assert "not a move that kb can take back" in base.refused("mv", "a", "c")


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        ("b.md", "[[old]] and more", "b.md changed"),
        ("b.md", None, "b.md changed"),
        ("was/old.md", "Newer", "old.md changed"),
        ("sub/new.md", "Theirs", "new.md appeared"),
        (".kb/moves.jsonl", "Theirs", "moves.jsonl appeared"),
        (moving.UNFINISHED, "Theirs", "move appeared"),
    ],
)
def test_a_change_after_planning_stops_a_move_and_is_kept(base, path, content, message):
    workspace = base.write(NOTES).open().workspace
    planned = move.plan(workspace, "old", "sub/new")
    base.write({path: content}) if content else (base.root / path).unlink()
    before = base.files()
    with pytest.raises(KbError, match=f"{message} while kb was working"):
        moving.carry_out(planned, workspace.settings, ["old", "sub/new"])
    assert base.files() == before


def test_a_change_after_reading_stops_the_planning(base):
    workspace = base.write(NOTES).open().workspace
    base.write({"b.md": "Longer now: [[old]]"})
    with pytest.raises(KbError, match=r"b\.md changed while kb was working"):
        Rewrite.of(workspace, "b.md", [Edit(2, 5, "new")])
    base.write({"b.md": NOTES["b.md"], "a.md": ""})
    with pytest.raises(KbError, match=r"a\.md changed while kb was working"):
        move.plan(workspace, "old", "sub/new")


def test_a_note_that_appears_stops_an_import_and_is_kept(base):
    workspace = base.write(NOTES).open().workspace
    planned = importing.plan(workspace, [Path("a.md"), Path("b.md")])
    before = base.write({"cards/b.md": planned.copies[1].data}).files()
    with pytest.raises(KbError, match=r"b\.md appeared while kb was working"):
        transaction.carry_out(workspace.settings, planned.rewrites)
    assert base.files() == before


def test_the_guards_of_removing_and_renaming(base):
    before = base.write({"a": "new", "f/x": ""}).files()
    (base.root / "g").mkdir()
    with pytest.raises(KbError, match="a changed while kb was working"):
        files.remove(base.root / "a", b"old")
    with pytest.raises(KbError, match="g appeared while kb was working"):
        files.rename(base.root / "f", base.root / "g")
    with pytest.raises(KbError, match="b vanished while kb was working"):
        files.rename(base.root / "b", base.root / "c")
    assert base.files() == before


def test_without_hard_links_a_name_is_still_never_taken_over(base, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    base.write({"a": "1"})
    assert (files.create(base.root / "a", b"2"), files.create(base.root / "b", b"3")) == (
        False,
        True,
    )
    files.rename(base.root / "b", base.root / "c")
    assert base.files() == {"a": b"1", "c": b"3"}


@posix_only
def test_owners_and_permissions_stay(base):
    owner = (1234, 5678) if os.getuid() == 0 else (os.getuid(), os.getgroups()[-1])
    for name in base.write(NOTES).files():
        os.chown(base.root / name, *owner)
        (base.root / name).chmod(0o640)
    base.ok("mv", "old", "sub/deep/new")
    for status in ((base.root / name).stat() for name in ("a.md", "sub/deep/new.md")):
        assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (*owner, 0o640)


@posix_only
def test_only_stale_temporary_files_are_removed(base):
    with subprocess.Popen(["true"]) as ended:
        live = f".kb-{os.getpid()}-0123456789ab.tmp"
    stale = [f".kb-{ended.pid}-0123456789ab.tmp", ".kb-0123456789ab.tmp", ".kb-1-0123456789ab.tmp"]
    base.write(dict.fromkeys([live, ".kb-mine.tmp", *stale], ""))
    os.utime(base.root / stale[2], (0, 0))
    files.create(base.root / "a", b"")
    assert base.files().keys() == {"a", live, ".kb-mine.tmp"}


@pytest.mark.parametrize("refusals", [2, 99])
def test_a_file_that_is_open_on_windows_is_waited_for(base, monkeypatch, refusals):
    tries, replace = itertools.count(), os.replace

    def in_use(*paths):
        if next(tries) < refusals:
            error = PermissionError(13, "in use")
            error.winerror = 32
            raise error
        replace(*paths)

    monkeypatch.setattr(os, "replace", in_use)
    monkeypatch.setattr(files.time, "sleep", lambda _: None)
    result = base.write({"a.md": "---\ntitle: a: b\n---\n"}).run("lint", "--fix")
    assert ("open in another program" in result.err) == (refusals == 99)
    assert ('"a: b"' in base.read("a.md")) == (refusals == 2)


def test_a_name_changes_case_where_the_file_system_ignores_it(base, monkeypatch):
    def taken(*_):
        raise FileExistsError

    def folded(act):
        return lambda path, **options: act(str(path).replace("Pool.md", "pool.md"), **options)

    base.write({"pool.md": "x"})
    with monkeypatch.context() as patch:
        patch.setattr(os, "link", taken)
        for name in ("stat", "lstat"):
            patch.setattr(os, name, folded(getattr(os, name)))
        files.rename(base.root / "pool.md", base.root / "Pool.md")
    assert base.files() == {"Pool.md": b"x"}


def test_a_full_disk_changes_nothing(base, monkeypatch):
    writes, fsync = itertools.count(), os.fsync

    def filling(descriptor):
        if next(writes) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")
        fsync(descriptor)

    base.write(NOTES)
    monkeypatch.setattr(os, "fsync", filling)
    assert "No space left" in base.refused("mv", "old", "sub/new")


def test_a_path_on_another_drive_lies_outside(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", ntpath.relpath)
        path = files.relative(PureWindowsPath("D:/old/a.md"), PureWindowsPath("C:/kb"))
    assert path == "../../D/old/a.md"


@pytest.mark.parametrize(
    "command",
    [
        ("new-entry", "Big", "-m", "x" * 2000),
        ("new-card", "Big", "-m", "x" * 2000),
        ("retire", "full", "--why", "x" * 200),
        ("mv", "a", "b" * 200),
        ("import", "full.md"),
    ],
)
@pytest.mark.parametrize("settings", ["", 'journal_file = "LOG.md"'])
def test_no_writer_makes_a_note_too_large_to_read(base, monkeypatch, command, settings):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    base.write({"kb.toml": settings, "a.md": "", "full.md": "[[a]] " + "x" * 980})
    assert "could not read it back: larger than the limit" in base.refused(*command)


def test_an_entry_that_would_overfill_the_journal_is_refused(base, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    base.write({"kb.toml": 'journal_file = "LOG.md"', "LOG.md": "## 2024-01-01 A\n\n" + "x" * 970})
    assert "LOG.md was not written" in base.refused("new-entry", "One more", "-m", "x" * 100)
