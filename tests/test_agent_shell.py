"""What hooks make of shell commands: reads, edits, failures, and the question at the stop."""

import gc
import json
import os

import pytest

from kb.agent import failures, prompts
from kb.agent.command_line import CommandLine, is_same_job
from tests.test_agent import ERROR, FIXED, HEADLINE, LEAKY, TOKEN, edit, hook, source
from tests.test_agent import project as project

NEW_ERROR = "zoo.FeedingError: the otter was fed twice"


def ran(base, command, output="", session="s"):
    fields = {"tool_input": {"command": command}, "tool_response": {"stdout": output}}
    return hook(base, "PostToolUse", session, tool_name="Bash", **fields)


def failed(base, command, output):
    fields = {"tool_name": "Bash", "tool_input": {"command": command}}
    return hook(base, "PostToolUseFailure", error=f"Exit code 1\n{output}", **fields)


@pytest.fixture
def reminding(project):
    project.ok("agent", "install", "--remind")
    project.commit("Before the session", {"src/zoo.py": "def feed():\n    give(2)\n"})
    hook(project, "SessionStart")
    return project


def mend(base, line="give(1)"):
    base.write({"src/zoo.py": f"def feed():\n    {line}\n"})
    ran(base, "python mend.py")


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("cat a.py", ["a.py"]),
        ("cd src && sed -n '1,20p;30p' b.py | head -5", ["src/b.py"]),
        (
            '(cd src; nl -ba "c d.py"); FOO=1 sudo tail -n 3 a.py 2>/dev/null',
            ["src/c d.py", "a.py"],
        ),
        ("bash -lc 'cat src/c\\ d.py'", ["src/c d.py"]),
        ("head < a.py # cat src/b.py", ["a.py"]),
        ("cat > a.py <<'EOF'\ncat src/b.py\nEOF", []),
        ("sed -i.bak s/a/b/ a.py; grep x a.py; echo 'cat a.py'; cat 'unclosed", []),
    ],
)
def test_the_files_that_a_command_shows(base, command, shown):
    base.write({"a.py": "", "src/b.py": "", "src/c d.py": ""})
    assert list(CommandLine(command).shown_files(base.root)) == [base.root / p for p in shown]


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("pytest | tail -3", "===== 1 failed, 3 passed in 0.12s ====="),
        ("pytest -q 2>&1 | tail -1", "2 errors in 0.3s"),
        ("./run-tests", "FAILED (failures=1)"),
        ("npm test", "Tests:       1 failed, 4 passed, 5 total"),
        ("npx vitest run | tail", " Tests  \x1b[31m2 failed\x1b[0m | 9 passed (11)"),
        ("npx mocha", "  3 passing (5ms)\n  1 failing"),
        ("node --test | tail", "# pass 2\n# fail 1"),
        ("go test ./... | tail", "ok  \ta\t0.1s\n--- FAIL: TestB (0.00s)"),
        ("cargo test | tail", "test result: FAILED. 1 passed; 1 failed; 0 ignored"),
        ("cargo build 2>&1 | head", "error[E0382]: borrow of moved value"),
        ("mvn test | tail", "Tests run: 3, Failures: 1, Errors: 0"),
        ("rspec; echo done", "5 examples, 1 failure\ndone"),
        ("tsc | head", "src/a.ts(3,1): error TS2304: Cannot find name 'x'."),
        ("gcc a.c 2>&1 | head", "a.c:3:5: error: unknown type name 'foo'"),
        ("make || true", "make: *** [Makefile:2: all] Error 1"),
        ("python a.py 2>&1 | tail -1", "KeyError: 'x'"),
        ("python a.py 2>&1 | grep -i error", "OSError: [Errno 24] Too many open files"),
        ("./wrapper", 'Traceback (most recent call last):\n  File "a.py"\nValueError: x'),
        ("deploy | cat", "bash: line 1: deploy: command not found"),
    ],
)
def test_a_failure_that_the_status_hides(command, output):
    assert failures.has_failed(CommandLine(command), output, 0)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("grep -rn error logs", "logs/a:3: error: no disk\n1 failed, 2 passed"),
        ("cd x && cat build.log | grep Error | sort | uniq -c", "KeyError: 'x'"),
        ("find . -name '*.log' | xargs grep -h FAILED", "FAILED tests/a.py::b"),
        ("git --no-pager log -3 | head", "    Fix KeyError: 2 failed."),
        ("docker logs web 2>&1 | tail", "ERROR no route"),
        ("kb show pool", ERROR),
        ("pytest -v | tail", "tests/a.py::test_error_handling PASSED\n3 passed, 1 xfailed in 1s"),
        ("pytest -s | tail", "Traceback (most recent call last):\nKeyError: 1\n2 passed in 1s"),
        ("cargo test | tail", "test result: ok. 10 passed; 0 failed; 0 ignored"),
        ("mvn test | tail", "Tests run: 3, Failures: 0, Errors: 0"),
        ("./sync", "error: one mirror is down, using the next"),
        ("git commit -m 'Mend 2 failing' && git push", "[main 1a2b3c4] Mend 2 failing"),
    ],
)
def test_what_only_sounds_like_a_failure(command, output):
    assert not failures.has_failed(CommandLine(command), output, 0)


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("python -m pytest -x tests/a.py::b | tail", "cd . && uv run pytest", True),
        (".venv/bin/pytest tests", "timeout 60 pytest tests/a.py", True),
        ("python3 ./a.py", "python a.py", True),
        ("npm test", "npm run test -- --watch=false", True),
        ("npm test", "npm install", False),
        ("python a.py", "python b.py", False),
        ("cargo test", "cargo fmt", False),
    ],
)
def test_one_job_however_it_is_started(one, other, is_same):
    assert is_same_job(*(CommandLine(text).work[-1].job for text in (one, other))) == is_same


def test_a_read_and_a_piped_failure_bring_their_lessons(project):
    assert HEADLINE in ran(project, "cd src && cat pool.py")
    assert ran(project, "rg Queue cards", ERROR) == failed(project, "grep x a && ls b", ERROR) == ""
    assert "Fix: Close it." in ran(project, "make 2>&1 | tail -3", ERROR)


def test_an_error_in_free_words_is_looked_up_where_the_status_is_hidden(project):
    error = "otter registry is missing its zebra shard"
    project.write({"cards/o.md": f"# Shards\n\n## Symptom\n\n`{error}`\n\n## Fix\n\nSeed it."})
    assert ran(project, "./load", error) == ""
    assert "Seed it" in ran(project, "./load 2>&1 | tail", error)


def test_an_edit_through_the_shell_is_judged_by_its_own_lines(project):
    theirs = source(FIXED).replace("return 1", f"pool.grab('{TOKEN}')")
    project.write({"src/pool.py": theirs})
    hook(project, "SessionStart")
    assert ran(project, "make") == ""
    project.write({"src/pool.py": theirs.replace("return 7", "pool.grab(7)")})
    project.write({f"build/{n}.o": b"\0" for n in range(20)})
    said = ran(project, "sed -i 's/return 7/pool.grab(7)/' src/pool.py")
    assert (said.count("src/pool.py:"), "src/pool.py:38" in said) == (1, True)
    project.commit("Undo", {"src/pool.py": source(LEAKY)})
    assert HEADLINE in ran(project, "python tidy.py && git commit -am Undo")


def test_what_git_or_the_user_changed_is_not_the_agents_edit(project):
    hook(project, "SessionStart")
    project.write({"src/a.py": "pool.grab(1)\n"})
    hook(project, "UserPromptSubmit", prompt="Go on")
    assert ran(project, "make") == ""
    project.write({"src/b.py": "pool.grab(2)\n"})
    assert ran(project, "git stash pop") == ran(project, "make") == ""


def test_a_prompt_is_the_users_words_and_its_mentions_are_reads(project):
    notice = (
        f"<task-notification>\n<summary>{HEADLINE} @src/pool.py</summary>\n</task-notification>"
    )
    assert hook(project, "UserPromptSubmit", prompt=notice) == ""
    assert prompts.mentioned_files("Mail me@src/pool.py", project.root) == []
    project.write({"cards/hi.md": "# Tone\n\n## Lesson\n\nKeep the greeting of `README.md` short."})
    said = hook(project, "UserPromptSubmit", prompt="Tidy (@README.md#L2-5).")
    assert "Keep the greeting" in said
    assert prompts.mentioned_files("(@README.md#L2).", project.root) == [project.root / "README.md"]
    fed_back = "<hook_context>a\nb</hook_context>\n\nMine\n--- Content from referenced files ---\nx"
    assert prompts.users_words(fed_back) == "Mine"


def test_a_mended_failure_is_asked_about_once_with_its_error_and_lines(reminding):
    ran(reminding, "pytest tests/zoo.py | tail", f"noise\nE   {NEW_ERROR}\n1 failed in 1s")
    mend(reminding)
    assert hook(reminding, "Stop") == ""
    hook(reminding, "SessionStart", source="compact")
    ran(reminding, "pytest", "1 passed")
    assert hook(reminding, "Stop", stop_hook_active=True) == ""
    asked = hook(reminding, "Stop")
    assert (NEW_ERROR in asked, "noise" in asked, "--when-regex" in asked) == (True, False, True)
    assert "src/zoo.py:2\n    - give(2)\n    + give(1)\n" in asked
    assert hook(reminding, "Stop") == ""


@pytest.mark.parametrize("why", ["unchanged", "known", "written", "broken again", "not wanted"])
def test_when_a_failure_is_not_asked_about(reminding, why):
    error = ERROR if why == "known" else NEW_ERROR
    failed(reminding, "pytest", error)
    if why != "unchanged":
        mend(reminding)
    ran(reminding, "pytest")
    if why == "written":
        reminding.ok("new-entry", "Otters", "--lesson", "Feed each animal once.")
    elif why == "broken again":
        failed(reminding, "pytest", error)
    elif why == "not wanted":
        reminding.ok("agent", "install")
    assert hook(reminding, "Stop") == ""


def test_only_the_agents_own_commits_are_counted(reminding):
    assert hook(reminding, "Stop") == ""
    reminding.commit("The user's, between two turns", {"a.py": ""})
    hook(reminding, "UserPromptSubmit", prompt="Go on")
    reminding.commit("Pulled", {"b.py": ""}, when="2020-01-01T00:00:00Z")
    assert hook(reminding, "Stop") == ""
    reminding.commit("Work", {"c.py": ""})
    ran(reminding, "git commit -am Work")
    hook(reminding, "UserPromptSubmit", prompt="And on")
    assert "1 commit has no journal entry" in hook(reminding, "Stop")
    assert hook(reminding, "Stop") == hook(reminding, "Stop", "another") == ""


def test_what_is_remembered_is_masked_bounded_and_outside_the_repository(
    reminding, tmp_path, monkeypatch
):
    monkeypatch.setenv("KB_CACHE_DIR", str(reminding.root / ".cache"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "xdg"))
    hook(reminding, "UserPromptSubmit", prompt=f"Use {TOKEN}")
    for number in range(8):
        failed(reminding, f"job{number} --key {TOKEN}", f"{NEW_ERROR} {TOKEN}\n" + "x\n" * 100_000)
    mend(reminding, f"give('{TOKEN}')")
    edit(reminding, "return 7", "return 70\n" * 5000)
    ran(reminding, "job7")
    gc.collect()  # a catalogue that closed later would take its side files away while they are read
    kept = b"".join(file.read_bytes() for file in (tmp_path / "xdg").rglob("*") if file.is_file())
    assert (b"otter" in kept, TOKEN[4:14].encode() in kept, len(kept) < 9000) == (True, False, True)
    assert not any(b"otter" in text for text in reminding.files().values())
    asked = hook(reminding, "Stop")
    assert (NEW_ERROR in asked, TOKEN[4:14] in asked) == (True, False)


def test_copilots_long_command_ends_in_another_tool(reminding):
    def send(**fields):
        event = {"sessionId": "s", "cwd": os.fspath(reminding.root), **fields}
        return reminding.ok("agent", "hook", "--for", "copilot", stdin=json.dumps(event)).out

    def run_long(output):
        for tool, arguments, text in (
            ("bash", {"command": "pytest"}, "<command started in background with shellId: 7>"),
            ("read_bash", {"shellId": "7"}, output),
        ):
            send(toolName=tool, toolArgs=arguments, toolResult={"textResultForLlm": text})

    run_long("odd words\n<shellId: 7 completed with exit code 2>")
    mend(reminding)
    run_long("<shellId: 7 completed with exit code 0>")
    assert "odd words" in json.loads(send(stopReason="end_turn"))["reason"]
    assert "Close it" in send(toolName="bash", toolArgs={"command": "make"}, error=ERROR)
