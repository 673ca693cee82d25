import json
import os
import resource
import signal
import subprocess
import sys

import pytest

from kb.cli import output
from kb.text import limits
from tests.terminal import on_terminal


def test_twenty_commands_at_once(repo):
    repo.commit("Start", {"cards/a.md": "zebra"})
    writers = [repo.spawn("new-entry", "Same", "-m", f"Text {n}") for n in range(10)]
    readers = [repo.spawn("search", "zebra", "--json") for _ in range(10)]
    results = [(child.communicate(timeout=200), child.returncode) for child in writers + readers]
    assert [(err, status) for (_, err), status in results] == [("", 0)] * 20
    assert all(json.loads(out)[0]["id"] == "a" for (out, _), _ in results[10:])
    opened = repo.open()
    assert sorted(opened.body(note).split("\n")[0] for note in opened.notes[1:]) == [
        f"Text {n}" for n in range(10)
    ]
    assert repo.findings() == []


@pytest.mark.parametrize(
    "command", [["lint", "--fix"], ["mv", "b", "c"], ["new-card", "T", "-m", "x" * 5000]]
)
def test_a_full_disk_leaves_every_note_whole(base, command):
    before = base.write({"a.md": "---\ntitle: a: b\n---\n[[b]]" + " x" * 2000, "b.md": "x"}).files()
    result = base.process(
        *command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    )
    assert result.status == 2
    assert "cannot write" in result.err
    assert base.files() == before


def test_a_kill_in_mid_write_leaves_the_note_whole(base):
    text = "---\ntitle: a: b\n---\n"
    base.write({"a.md": text})
    script = (
        "import os, kb.cli; os.fsync = lambda _: os.kill(os.getpid(), 9); kb.cli.run(['lint', "
        "'--fix'])"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    assert base.read("a.md") == text
    assert len(base.open().notes) == 1


def test_a_closed_pipe_ends_quietly(base):
    child = base.write({"a.md": "line\n" * 100_000}).spawn("show", "a")
    child.stdout.close()
    assert (child.stderr.read(), child.wait()) == ("", 141)


def test_ctrl_c_ends_quietly(base):
    os.mkfifo(base.root / "input")
    child = base.spawn(
        "new-entry",
        "T",
        "--body-file",
        "input",
        preexec_fn=lambda: signal.signal(2, signal.default_int_handler),
    )
    with open(base.root / "input", "w"):  # opens once kb is reading
        child.send_signal(signal.SIGINT)
        assert (child.communicate()[1].strip(), child.returncode) == ("", 130)


def test_a_file_that_cannot_be_opened_is_a_finding_until_it_can(base, monkeypatch):
    base.write({"a.md": "x", "b.md": "[[gone]]"})

    def refusing(file, *rest):
        if str(file).endswith("a.md"):
            raise PermissionError(13, "Permission denied")  # root could open it whatever its mode
        return open(file, *rest)

    with monkeypatch.context() as patch:
        patch.setattr("kb.text.lines.open", refusing, raising=False)
        assert base.findings() == ["a.md:1 unreadable-note", "b.md:1 broken-link"]
    assert base.findings() == ["b.md:1 broken-link"]


BOMB = "a0: &a0 [x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12)
)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lambda: "x" * (limits.FILE_BYTES + 1), "32 MB"),
        (lambda: ">" * 100_000 + " x", "100 levels"),
        (lambda: "".join(f"{'  ' * n}- x\n" for n in range(60)), "100 levels"),
        (lambda: f"---\n{BOMB}---\n", "50,000 values"),
        (lambda: f"---\ntitle: {'[' * 500}{']' * 500}\n---\n", "32 levels"),
        (lambda: f"---\ntitle: {'x' * 300_000}\n---\n", "256 KB"),
    ],
)
def test_past_a_limit_comes_a_clear_refusal(base, text, cause):
    (finding,) = base.write({"a.md": text(), "b.md": "x"}).open().lint()
    assert finding.rule == "unreadable-note"
    assert cause in finding.message


def test_colour_on_a_terminal_unless_refused_and_never_from_a_note(base):
    base.write({"a.md": "# Red \x1b]0;title\x07 \x9b31m\n"})
    assert "\x1b[1m" in on_terminal(base, "show", "a")
    assert not {"\x1b", "\x07", "\x9b"} & set(on_terminal(base, "show", "a", NO_COLOR="1"))
    assert "\x9b" not in base.ok("list", "--json").out


def test_progress_shows_only_after_a_second(capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(output.time, "monotonic", lambda: now)
    now, shown = 0, []
    progress = output.Progress()
    for now, done in ((0.5, 1), (1.5, 2), (2, 4)):  # noqa: B007
        progress("Reading", done, 4)
        shown.append(capsys.readouterr().err)
    assert shown[0] == ""
    assert "Reading" in shown[1]
    assert "50%" in shown[1]
    assert shown[2].endswith("\x1b[2K")  # the bar is wiped


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("kb new-", "new-card"),
        ("kb show ret", "retry-storm"),
        ("kb new-entry --link r", "retry-storm"),
    ],
)
def test_shell_completion(base, words, expected):
    base.write({"retry-storm.md": "x"})
    asking = {
        "_KB_COMPLETE": "bash_complete",
        "COMP_WORDS": words,
        "COMP_CWORD": str(words.count(" ")),
    }
    assert f"plain,{expected}" in base.process(env=os.environ | asking).out.split()


@pytest.mark.parametrize(
    ("command", "spared"),
    [("--help", "markdown_it whoosh networkx mkdocs kb.read"), ("lint", "whoosh networkx mkdocs")],
)
def test_a_command_imports_only_what_it_needs(base, command, spared):
    imported = (
        base.write({"a.md": "x"})
        .process(command, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
        .err.split()
    )
    assert "click" in imported
    assert not set(spared.split()) & set(imported)
