"""Odd names, attributes, submodules, odd dates and huge files: each is read, or named."""

import os
import subprocess
import sys

import pytest

from kb import git
from kb.checks import scanning
from kb.errors import NotReadyError
from tests.driving import BIN, Base

CARD = {"cards/no.md": "---\nforbid:\n  - regex: 'utcnow'\n---\n# No utcnow\n"}
ODD_NAMES = ["a b.py", 'q"uote.py', "new\nline.py", "tab\t.py", ":(top)*.py", "é.py", "b\\x.py"]
LATIN = os.fsdecode(b"caf\xe9.py")
posix_names = pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")


def full(repo, revision="HEAD"):
    return repo.git("rev-parse", revision)


def places(repo, *arguments):
    return [(found["path"], found["line"]) for found in repo.json("check", *arguments)]


@posix_names
@pytest.mark.parametrize(("name", "listed"), [*((n, n) for n in ODD_NAMES), (LATIN, r"caf\xe9.py")])
def test_a_file_is_read_whatever_its_name(repo, name, listed):
    repo.commit("one", {**CARD, name: "utcnow(1)\n"})
    repo.write({name: "utcnow(1)\nutcnow(2)\n"})
    assert places(repo) == [(listed, 1), (listed, 2)]
    assert places(repo, "--base", "HEAD") == [(listed, 2)]
    assert repo.json("recall")["lessons"][0]["places"][0]["path"] == listed
    repo.commit("two")
    (patch,) = git.patches(repo.root, [full(repo)])
    assert [(hunk.place.path, hunk.added) for hunk in patch.hunks] == [(listed, ["utcnow(2)"])]
    assert git.blame(repo.root, listed) == {1: full(repo, "HEAD~"), 2: full(repo)}


@pytest.mark.parametrize("attribute", ["-diff", "binary"])
def test_an_attribute_hides_no_text(repo, attribute):
    repo.commit("one", {**CARD, "a.py": "one\n", ".gitattributes": f"*.py {attribute}\n"})
    repo.write({"a.py": "utcnow()\n"})
    assert places(repo, "--base", "HEAD") == [("a.py", 1)]
    assert "No utcnow" in repo.ok("recall").out
    repo.commit("two")
    assert [hunk.removed for hunk in next(git.patches(repo.root, [full(repo)])).hunks] == [["one"]]


def test_patches_come_in_the_order_asked_and_name_what_they_leave_out(repo):
    unread = {"big.txt": "x\n" * 600_000, "a.png": b"\0\1\n", "yarn.lock": "x\n"}
    repo.commit("one", {"a.py": "diff --git a/x b/x\n\x01\n", "a.md": "x\n", **unread})
    repo.commit("nothing")
    repo.commit("three", {"a.py": "@@ -1 +1 @@\n"})
    ids = [full(repo, revision) for revision in ("HEAD~2", "HEAD~", "HEAD")]
    one, nothing, three = git.patches(repo.root, ids, wanted=lambda path: path != "a.md")
    assert [hunk.added for hunk in one.hunks] == [["diff --git a/x b/x", "\x01"]]
    assert sorted(path for paths in one.skipped.values() for path in paths) == sorted(unread)
    assert (nothing.hunks, three.hunks[0].added) == ([], ["@@ -1 +1 @@"])
    (tight,) = git.patches(repo.root, ids[2:], most_bytes=10)
    assert list(tight.skipped.remarks()) == ["skipped a.py: the change is too large"]


def test_a_slow_answer_is_given_up(repo):
    repo.commit("one")
    with pytest.raises(NotReadyError):
        git.log(repo.root, timeout=0)


def test_recall_names_each_changed_file_that_it_does_not_read(repo):
    repo.commit("one", CARD)
    Base(repo.root / "inner").git("init", "-q")
    repo.write(
        {"big.txt": "x\n" * 600_000, "a.png": b"\0", "yarn.lock": "x", "b.py": "# @generated"}
    )
    said = repo.ok("recall").err
    assert all(name in said for name in ("inner", "big.txt", "a.png", "yarn.lock", "b.py")), said
    assert "skipped the lines of big.txt" in repo.ok("recall", "big.txt:3").err


def test_a_submodule_is_checked_when_it_is_named_and_is_mentioned_otherwise(repo):
    inner = Base(repo.root / "sub")
    inner.git("init", "-q")
    inner.commit("one", {"src/a.py": "utcnow(1)\n"})
    repo.commit("one", CARD)
    assert "skipped sub: a submodule" in repo.ok("check").err
    assert "submodule" not in repo.ok("check", "--base", "HEAD").err
    for named in ("sub", "sub/src"):
        assert places(repo, named) == [("sub/src/a.py", 1)]
    inner.commit("two", {"src/a.py": "utcnow(1)\nutcnow(2)\n"})
    assert "skipped sub: a submodule" in repo.ok("check", "--base", "HEAD").err
    for named in ("sub", "sub/src/a.py"):
        assert places(repo, named, "--base", "HEAD") == [("sub/src/a.py", 2)]


@pytest.mark.parametrize("line_end", ["\n", " "])
def test_a_file_read_in_pieces_gives_the_same_findings(repo, monkeypatch, line_end):
    repo.write({**CARD, "a.py": "".join(f"{'x' * (n % 9)} utcnow{line_end}" for n in range(99))})
    whole = repo.json("check")
    monkeypatch.setattr(scanning, "_PIECE", 50)
    monkeypatch.setattr(scanning, "_OVERLAP", 20)
    assert repo.json("check") == whole and len(whole) == 99


@pytest.mark.parametrize("written", ["99999999999999 +0000", "1700000000 +9999", "never"])
def test_a_commit_with_an_odd_date_takes_the_date_on_which_it_was_made(repo, written):
    repo.commit("one")
    tree, who = full(repo, "HEAD^{tree}"), "A <a@example.com>"
    text = f"tree {tree}\nauthor {who} {written}\ncommitter {who} 1700000000 +0100\n\nOdd\n"
    repo.write({"odd": text})
    odd = repo.git("hash-object", "-w", "--literally", "-t", "commit", "odd")
    assert [commit.time for commit in git.commits(repo.root, [odd, "0" * 40])] == [
        "2023-11-14T23:13:20+01:00"
    ]
    assert git.commits(repo.root, ["0" * 40]) == []


@pytest.mark.skipif(sys.platform != "linux", reason="other systems count memory in other units")
def test_no_command_holds_a_huge_file(repo):
    """A file of 40 MB, so that the test is quick. Comparing or holding it takes over 200 MB."""
    lines = b"".join(b"row %d\n" % n for n in range(100_000))
    repo.git("config", "core.compression", "0")
    repo.commit("one", {**CARD, "a.py": "def old_name(): pass\n", "data.txt": lines * 40})
    repo.git("mv", "data.txt", "moved.txt")
    why = "Fix the name\n\nIt failed because the name was taken, so we rename it."
    repo.commit(why, {"a.py": "def new_name(): pass\n", "moved.txt": b"new\n" + lines * 40})
    repo.write({"moved.txt": lines * 40 + b"utcnow\n"})
    measure = (
        "import resource, subprocess, sys; status = subprocess.call(sys.argv[1:], stdout=2);"
        "print(status, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)"
    )
    for command in ("check --base HEAD~", "recall --base HEAD~", "harvest", "new-entry T"):
        given = [sys.executable, "-c", measure, BIN / "kb", *command.split()]
        done = subprocess.run(given, capture_output=True, text=True)
        status, megabytes = map(int, done.stdout.split())
        assert (status, megabytes < 150) == (int("check" in command), True), (megabytes, done)
