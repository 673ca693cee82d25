import json
import os
import shutil
import subprocess
import textwrap
import time

import pytest

from kb.agent.edited_text import Replacement, ToolEdit, edits_in_patch
from tests.driving import Base
from tests.simulated_agents import Claude, Cursor
from tests.test_agent_install import ALL, released

HEADLINE = "Release each pooled connection in a finally block"
ERROR = "db.QueuePoolOverflowError: limit of size 5 overflow 10 reached"
CARD = f"""---
forbid:
  - regex: 'pool\\.grab\\('
---
# Pooled connections leak in checkout

`src/pool.py` raised `{ERROR}`.

## Fix

Close it.

## Lesson

{HEADLINE}.

## Next

- Audit the workers
"""
LEAKY = "    rows = link.run(query)\n"
FIXED = "    try:\n        rows = link.run(query)\n    finally:\n        link.release()\n"
FILLER = "".join(f"\n\ndef shape{n}():\n    return {n}\n" for n in range(8))
TASK = "Pooled connections leak in checkout again, release them"
TOKEN = "ghp_" + "Zq3vK8mN2xR7tB5wY9cD4fH6jL1pS0uA8eG2"


def source(body):
    return f"def fetch(link, query):\n{body}    return rows\n{FILLER}"


def with_history(repo, notes=""):
    """A fix that was committed with its card."""
    others = {
        f"{notes}cards/{w}.md": f"# {w}\n\n## Lesson\n\nOil the {w}." for w in ("gate", "cog")
    }
    repo.commit("Start", {"src/pool.py": source(LEAKY), "README.md": "Hello\n", **others})
    entry = {f"{notes}journal/2026-01-02-day.md": "# A day\n\nText."}
    repo.commit("Write", entry)
    repo.commit("Fix", {"src/pool.py": source(FIXED), f"{notes}cards/pool.md": CARD})
    return repo


@pytest.fixture(autouse=True)
def _outside_any_agent(monkeypatch):
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)


@pytest.fixture
def project(repo):
    with_history(repo).write({"kb.toml": 'sources = ["cards", "journal"]'})
    repo.ok("agent", "install", *ALL)
    repo.commit("Install")
    return repo


def hook(base, name, session="s", **fields):
    """One event of Claude Code's, in this process."""
    event = {"hook_event_name": name, "session_id": session, "cwd": str(base.root), **fields}
    result = base.ok("agent", "hook", stdin=json.dumps(event))
    assert result.err == ""
    return json.loads(result.out)["hookSpecificOutput"]["additionalContext"] if result.out else ""


def read(base, path, session="s", **fields):
    return hook(
        base, "PostToolUse", session, tool_name="Read", tool_input={"file_path": path}, **fields
    )


def edit(base, old, new, session="s"):
    """An edit of the fixed file, announced before it is written."""
    arguments = {"file_path": "src/pool.py", "old_string": old, "new_string": new}
    return hook(base, "PreToolUse", session, tool_name="Edit", tool_input=arguments)


def test_a_session_of_cursor(project):
    project.ok("agent", "install", "--for", "cursor", "--remind")
    agent, file = Cursor(project.root), project.root / "src/pool.py"
    assert "A day" in agent.start()
    assert HEADLINE in agent.read(file)
    assert "Why: removes lines from" in agent.edit(file, FIXED, LEAKY)
    assert "Fix: Close it." in agent.command(ERROR, 1)
    assert agent.command("OtterError: fed twice", 1) == ""
    broken = agent.edit(file, LEAKY, "    rows = pool.grab(query)\n")
    assert f"breaks a check:\n- src/pool.py:2: {HEADLINE}" in broken
    assert agent.command("3 passed, 0 failed", 0) == agent.stop(loop_count=1) == ""
    assert "fed twice" in agent.stop()
    assert agent.stderr == ""


@pytest.mark.parametrize("set_up", ["both", "claude", "released"])
def test_cursor_also_runs_claudes_file_and_is_told_once(project, set_up):
    if set_up == "released":
        project.write(released())
    files = [Claude.hook_file] + [Cursor.hook_file] * (set_up != "claude")
    agent = Cursor(project.root, hook_files=files)
    assert agent.start().count("A day") == 1
    assert agent.prompt(TASK) == ""  # and the lesson is not used up
    assert agent.read(project.root / "src/pool.py").count(HEADLINE) == 1


def test_an_older_copilot_gets_the_lessons_for_its_first_prompt_at_the_start(project):
    event = json.dumps({"sessionId": "s", "initialPrompt": TASK})
    assert HEADLINE in project.ok("agent", "hook", "--for", "copilot", stdin=event).out


def codex(base, tool, command, output):
    event = {"hook_event_name": "PostToolUse", "tool_name": tool, "tool_response": output}
    event["tool_input"] = {"command": command}
    said = base.ok("agent", "hook", "--for", "codex", stdin=json.dumps(event)).out
    return said and json.loads(said)["hookSpecificOutput"]["additionalContext"]


def test_an_undone_fix_comes_first_in_a_patch_of_many_files(project):
    words = {"a": "zebra_stripe_width", "b": "otter_raft_size", "c": "heron_wading_depth"}
    for name, word in words.items():
        project.write({f"cards/{name}.md": f"# {word}\n\n## Lesson\n\nNever set `{word}`."})
    project.write({"src/pool.py": source(LEAKY)})
    added = "".join(f"*** Add File: src/{name}.py\n+{word} = 1\n" for name, word in words.items())
    undoing = textwrap.indent(FIXED, "-") + textwrap.indent(LEAKY, "+")
    whole = f"*** Begin Patch\n{added}*** Update File: src/pool.py\n@@\n{undoing}*** End Patch"
    lines = codex(project, "apply_patch", whole, "Success.").split("\n- ")[1:]
    assert [HEADLINE in line for line in lines] == [True, False, False]


def test_without_a_transcript_codex_is_judged_by_the_output(project):
    assert codex(project, "Bash", "rg -n Queue cards && cat cards/pool.md", CARD) == ""
    assert "Fix: Close it." in codex(project, "Bash", "make", ERROR)


@pytest.mark.skipif(not shutil.which("pwsh"), reason="PowerShell is not installed")
def test_the_hooks_run_in_powershell(repo):
    Base(with_history(repo, "my notes/").root / "my notes").ok("agent", "install")
    agent = Claude(repo.root)
    agent.shell = [shutil.which("pwsh"), "-NoProfile", "-NonInteractive", "-Command"]
    agent.environment |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    assert "Fix: Close it." in agent.command(ERROR, 1, "PowerShell")
    agent.environment["PATH"] = os.defpath
    assert agent.start() == ""


def test_released_hooks_keep_working(project):
    agent, file = Claude(project.write(released()).root), project.root / "src/pool.py"
    assert HEADLINE in agent.read(file)
    assert "src/pool.py:2" in agent.edit(file, FIXED, "    rows = pool.grab(query)\n")


@pytest.mark.parametrize("command", [None, 'kb --root "$CLAUDE_PROJECT_DIR"/notes agent hook'])
def test_hooks_follow_the_agent_to_other_folders_and_worktrees(repo, tmp_path, command):
    Base(with_history(repo, "notes/").root / "notes").ok("agent", "install")
    repo.commit("Install", released(command) if command else {})
    inner, outer = repo.root / ".claude/worktrees/a", tmp_path / "b"
    for worktree in (inner, outer):
        repo.git("worktree", "add", "-q", worktree)
    shutil.rmtree(outer / "notes")  # as where the notes are not committed
    (inner / "notes/cards/pool.md").write_text(CARD.replace("Release each", "Return each"))
    for cwd, top, expected in (
        (repo.root / "src", repo.root, "(notes/cards/pool.md:"),
        (tmp_path, repo.root, HEADLINE),
        (inner, inner, "Return each"),
        (outer, outer, f"({repo.root.as_posix()}/notes/cards/pool.md:"),
    ):
        agent = Claude(repo.root, str(cwd))
        agent.cwd = cwd
        assert expected in agent.read(top / "src/pool.py")


def test_a_root_is_found_from_the_top_unless_it_starts_at_the_current_folder(repo):
    with_history(repo, "docs/").write({"src/docs/journal/2026-01-03-inner.md": "# Inner"})
    event = json.dumps({"hook_event_name": "SessionStart"})
    inner = Base(repo.root / "src")
    said = inner.process("--root", "docs", "agent", "hook", stdin=event).out
    assert ("A day" in said, "kb --root docs show ID" in said) == (True, True)
    assert "Inner" in inner.process("--root", "./docs", "agent", "hook", stdin=event).out


def test_another_repositorys_notes_are_not_read(project, tmp_path):
    other = Base(tmp_path / "other")
    other.git("init", "-q")
    agent = Claude(project.root)
    agent.cwd = with_history(other).root
    assert agent.read(other.root / "src/pool.py") == ""


def test_a_lesson_is_given_once_to_each_context(project):
    assert HEADLINE in read(project, "src/pool.py", agent_id="helper")
    assert read(project, "src/pool.py", agent_id="helper") == ""
    assert HEADLINE in read(project, "src/pool.py")
    assert read(project, "src/pool.py") == hook(project, "UserPromptSubmit", prompt=TASK) == ""
    assert HEADLINE in read(project, "src/pool.py", "another")
    hook(project, "SessionStart", source="compact")
    assert HEADLINE in read(project, "src/pool.py")


def test_only_an_undone_fix_brings_a_lesson_up_again(project):
    assert HEADLINE in read(project, "src/pool.py")
    assert edit(project, "return 7", "return pooled_connection_leak") == ""
    assert HEADLINE in edit(project, "return 7", "return pooled_connection_leak", "another")
    assert HEADLINE in edit(project, FIXED, LEAKY)
    assert edit(project, FIXED, LEAKY) == ""


def test_a_read_gives_three_headlines_at_most(project):
    card = "# {0}\n\nIn `src/pool.py`.\n\n## Lesson\n\n{1} in `src/pool.py`. "
    advice = {
        "size": "Derive the size from the worker count",
        "timeout": "Give every wait a timeout",
        "lock": "Never hold a lock across a query",
        "order": "Hand out the oldest connection first",
    }
    for name, text in advice.items():
        project.write({f"cards/{name}.md": card.format(name, text) + f"More on {name}. " * 20})
    said = read(project, "src/pool.py")
    assert (said.count("\n- "), len(said) < 800) == (3, True)
    assert read(project, "src/pool.py") == ""


def test_a_session_that_has_heard_enough_hears_only_what_is_urgent(project):
    def card(n):
        words = " ".join(f"rule{n}x{m}" for m in range(15))
        return f"# Part {n}\n\n## Lesson\n\nIn `src/part{n}.py`, keep {words}."

    project.write({f"cards/part{n}.md": card(n) for n in range(30)})
    said = [read(project, f"src/part{n}.py") for n in range(30)]
    assert all(said[:10])
    assert sum(map(len, said)) < 4500
    for _ in range(10):
        read(project, "README.md")
    assert read(project, f"src/part{said.index('')}.py")  # what was held back is not lost
    for n in range(5):
        edit(project, f"return {n}", f"pool.grab({n})" + "\n    pool.grab()" * 4)
    assert hook(project, "UserPromptSubmit", prompt=TASK) == ""
    assert HEADLINE in edit(project, FIXED, LEAKY)
    assert "Close it" in hook(project, "PostToolUseFailure", error=ERROR)


def test_what_no_lesson_is_about_draws_nothing(project):
    assert read(project, "README.md") == read(project, "../pool.py") == ""
    assert hook(project, "PostToolUse", tool_name="Grep", tool_input={"path": "src/pool.py"}) == ""
    assert hook(project, "UserPromptSubmit", prompt="Run the tests and commit") == ""
    assert hook(project, "PostToolUseFailure", error="Exit code 1\nls: no such file") == ""
    assert hook(project, "PostToolUseFailure", error=ERROR, is_interrupt=True) == ""


def test_an_edit_is_judged_by_its_own_lines(project):
    project.write({"src/pool.py": source("    rows = pool.grab(query)\n")})
    assert edit(project, "return 7", "return 70") == ""
    said = edit(project, "return 7", "pool.grab(7)")
    assert said.count(HEADLINE) == 1
    assert "src/pool.py:35" in said
    assert "src/pool.py:2" not in said
    assert edit(project, "return 6", "pool.grab(6)  # kb-allow: pool").count("breaks") == 0


@pytest.mark.parametrize(
    ("made", "on_disk", "texts"),
    [
        (ToolEdit("a", (Replacement("b", "b c"),)), "a b", ("a b", "a b c")),
        (ToolEdit("a", (Replacement("b", "b c"),)), "a b c", ("a b", "a b c")),
        (ToolEdit("a", (Replacement("b c", "b"),)), "a b c", ("a b c", "a b")),
        (ToolEdit("a", (Replacement("b c", "b"),)), "a b", ("a b c", "a b")),
        (ToolEdit("a", (Replacement("a", "b", True),)), "a a", ("a a", "b b")),
        (
            ToolEdit("a", (Replacement("a\r\n", "b\r\n"), Replacement("b", "c"))),
            "c\n",
            ("a\n", "c\n"),
        ),
        (ToolEdit("a", (Replacement("gone", ""),)), "a", (None, "a")),
        (ToolEdit("a", content="new"), "old", ("old", "new")),
        (ToolEdit("a", content="new\r\n"), "new\n", (None, "new\n")),
        (ToolEdit("a", content="new", original="old"), "new", ("old", "new")),
    ],
)
def test_an_edit_gives_both_texts_whether_or_not_it_is_written_yet(made, on_disk, texts):
    assert made.texts(on_disk) == texts


def test_a_patch_of_several_files():
    patch = (
        "*** Begin Patch\n*** Add File: new file.py\n+a\n+\n*** Delete File: old.py\n"
        "*** Update File: a.py\n*** Move to: b.py\n@@ def f():\n x\n\n-y\n+z\n@@\n+w\n v\n"
        "*** End of File\n*** End Patch\n"
    )
    assert list(edits_in_patch(patch)) == [
        ToolEdit("new file.py", content="a\n\n"),
        ToolEdit("old.py", content=""),
        ToolEdit("b.py", (Replacement("x\n\ny\n", "x\n\nz\n"), Replacement("v\n", "w\nv\n"))),
    ]


def test_the_start_gives_recent_entries_and_this_branchs_open_work(project):
    log = "".join(f"## 2026-02-0{n}: Day{n}\n\nx\n\n" for n in range(1, 8))
    entry = "---\nbranch: cache\n---\n# Cache\n\n## Next\n\n- Measure it"
    project.write({"journal/LOG.md": log, "journal/2026-01-05-cache.md": entry})
    said = hook(project, "SessionStart")
    words = ("Day7", "Day2", "- Audit the workers [[pool]]", "Measure it")
    assert [word in said for word in words] == [True, False, True, False]
    project.git("switch", "-qc", "cache")
    said = hook(project, "SessionStart", "another")
    assert [word in said for word in words] == [True, False, False, True]


def test_no_secret_reaches_a_hooks_output(project):
    card = CARD.replace("Close it", f"Use {TOKEN}").replace("workers", TOKEN)
    project.write({"cards/pool.md": card.replace("finally block", f"block with {TOKEN}")})
    said = [
        hook(project, "SessionStart"),
        read(project, "src/pool.py"),
        edit(project, FIXED, f"    pool.grab('{TOKEN}')\n"),
        hook(project, "PostToolUseFailure", error=f"{ERROR} {TOKEN}"),
    ]
    assert all("•" in text and TOKEN[4:14].lower() not in text.lower() for text in said)


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        (["agent", "hook"], "not json"),
        (["agent", "hook"], "[]"),
        (["agent", "hook"], '{"hook_event_name": "PreToolUse", "tool_input": 3}'),
        (["agent", "hook", "--for", "nobody"], "{}"),
        (["--root", "nowhere", "agent", "hook"], '{"hook_event_name": "SessionStart"}'),
    ],
)
def test_a_hook_always_exits_0(base, arguments, stdin):
    result = base.process(*arguments, stdin=stdin)
    assert (result.status, result.out) == (0, "")
    assert "Traceback" not in result.err


@pytest.mark.parametrize(("command", "status"), [("agent hook", 0), ("mcp", 2)])
def test_closed_stdin_is_named(base, command, status):
    done = subprocess.run(["sh", "-c", f"kb {command} <&-"], capture_output=True, text=True)
    assert (done.returncode, done.stdout, "stdin is closed" in done.stderr) == (status, "", True)


@pytest.mark.parametrize("variable", ["KB_CACHE_DIR", "HOME"])
def test_without_a_cache_a_hook_is_silent_and_says_why(project, monkeypatch, variable):
    for name in ("KB_CACHE_DIR", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name)
    monkeypatch.setenv(variable, str(project.root / "README.md" / "no folder"))
    agent = Claude(project.root)
    assert agent.start() == ""
    assert "Set KB_CACHE_DIR" in agent.stderr


def test_a_hook_does_not_wait_for_a_first_index(base):
    base.write({"pool.md": CARD, **{f"n{n}.md": f"Note {n}" for n in range(400)}})
    event = json.dumps({"hook_event_name": "PostToolUseFailure", "error": ERROR})
    status, out, err = base.process("agent", "hook", stdin=event)
    assert (status, out, "until the notes are indexed" in err) == (0, "", True)
    for _ in range(100):
        if answer := base.process("agent", "hook", stdin=event).out:
            break
        time.sleep(0.2)
    assert "Close it." in answer
