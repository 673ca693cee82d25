"""What the model of each real agent receives: first with the prompt, and then after each step."""

import pytest

from tests.driving import Base
from tests.real_agents.programs import PROGRAMS, call
from tests.test_agent import ERROR, FIXED, HEADLINE, LEAKY, TASK, with_history
from tests.test_agent_install import released

COG = "Oil the cog"


@pytest.fixture
def start(repo, tmp_path):
    def installed(name, *options):
        program = PROGRAMS[name](repo.root, tmp_path)
        with_history(repo).write({"kb.toml": 'sources = ["cards", "journal"]'})
        repo.ok("agent", "install", *(options or ["--for", name]))
        cog = f"# Cog\n\n## Lesson\n\n{COG} in `src/cog.py`."
        files = {"fail.sh": f"echo '{ERROR}'; exit 1", "cards/cog.md": cog, "src/cog.py": "x = 1\n"}
        repo.commit("Install", files | {"CLAUDE.local.md": "Mine"})
        return program

    return installed


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_session(start, repo, name):
    agent = start(name)
    repo.ok("trigger", "gate", "--command", "git gc .*--prune")
    first, read, undone, broken, searched, warned, failed, found, written = agent.run(
        "Tidy @src/cog.py please",
        agent.read("src/pool.py"),
        agent.edit("src/pool.py", FIXED, LEAKY),
        agent.shell("sed -i 's/return 7/return pool.grab(7)/' src/pool.py"),
        agent.shell("grep -r Error cards"),
        agent.shell("git gc --quiet --prune=now"),
        agent.shell("sh fail.sh 2>&1 | tail -3"),
        agent.mcp("search", query="gate"),
        agent.mcp("new_entry", title="Zebra"),
    )
    assert all(text in first for text in ("kb new-entry", "A day", COG))
    assert HEADLINE not in first
    assert HEADLINE in read
    assert "on this edit:\n- " in undone
    assert f"breaks a check:\n- src/pool.py:35: {HEADLINE}" in broken
    assert "project's notes" not in searched
    assert "on this command:\n- Oil the gate" in warned
    assert "Fix: Close it." in failed
    assert "cards/gate.md" in found
    assert any("zebra" in path and path in written for path in repo.files())


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_whole_loop(start, repo, name):
    agent = start(name, "--for", name, "--remind")
    # kb-allow: naive-and-aware-datetimes
    wrong, right = "left = DUE - datetime.utcnow()\n", "left = DUE - datetime.now(UTC)\n"
    head = "from datetime import UTC, datetime\n\nDUE = datetime(2030, 1, 1, tzinfo=UTC)\n"
    lesson = "Ask for the time with its zone, since a naive time cannot be subtracted"
    repo.commit("Invoices", {"src/invoice.py": head + wrong})
    run = agent.shell("python src/invoice.py 2>&1 | tail -5")
    write = f"kb new-entry 'Naive times' --lesson '{lesson}.' --when-paths 'src/**' "

    _, failed, _, _, passed, asked, *after = agent.run(
        "Make the invoice script run",
        run,
        agent.read("src/invoice.py"),
        agent.edit("src/invoice.py", wrong, right),
        run,
        None,
        agent.shell(write + r"--when-regex '\butcnow\('"),
    )
    assert ("TypeError" in failed, "TypeError" in passed) == (True, False)
    assert "Error:\n    TypeError: can't subtract offset-naive and offset-aware" in asked
    assert f"src/invoice.py:4\n    - {wrong}    + {right}" in asked
    assert len(after) == 1  # the next stop ends the session
    (written,) = repo.json("lessons", "naive")

    first, again = agent.run("Add a stamp", agent.create("src/stamp.py", "\nat = clock.utcnow()\n"))
    assert lesson not in first
    assert f"- src/stamp.py:2: {lesson}" in again
    assert f"[[{written['id']}]]" in again
    assert r"its trigger `\butcnow\(` matches" in again


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_teammate_without_kb_is_not_blocked(start, repo, name):
    agent = start(name, "--for", name, "--remind")
    agent.has_kb = False
    first, ran, _ = agent.run(TASK, agent.shell("expr 40000 + 2"), agent.create("new.py", "x\n"))
    assert (HEADLINE in first, "40002" in ran, repo.read("new.py")) == (False, True, "x\n")


@pytest.mark.parametrize("name", ["claude", "gemini"])
def test_in_a_subfolder_the_users_own_hooks_stand_in(start, repo, tmp_path, monkeypatch, name):
    agent, home = start(name), Base(tmp_path / "home")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home.root / ".claude"))
    monkeypatch.setenv("GEMINI_CLI_HOME", str(home.root))
    home.write(agent.settings())
    repo.ok("agent", "install", "--for", name, "--user")
    agent.cwd, agent.home_files = repo.root / "src", home.files()
    first, read = agent.run(TASK, agent.shell("cat cog.py"))
    assert (HEADLINE in first, COG in read) == (True, True)


def test_the_hooks_of_0_1_keep_working(start, repo):
    agent = start("claude")
    repo.write(released())
    first, read, failed = agent.run("Go", agent.read("src/pool.py"), agent.shell("sh fail.sh"))
    assert ("A day" in first, HEADLINE in read, "Fix: Close it." in failed) == (True, True, True)


@pytest.mark.parametrize("has_own_hooks", [True, False])
def test_copilot_also_runs_claudes_file_and_is_told_once(start, repo, has_own_hooks):
    agent = start("copilot", "--for", "claude", *["--for", "copilot"] * has_own_hooks)
    first, read = agent.run(TASK, agent.read("src/cog.py"))
    assert (first.count("A day"), first.count(HEADLINE), read.count(COG)) == (1, 1, 1)


def test_copilot_hears_of_a_long_command_when_it_reads_the_end(start):
    agent = start("copilot")
    _, begun, ended = agent.run(
        "Go",
        agent.shell("sleep 1; sh fail.sh", mode="async", shellId="long"),
        call("read_bash", shellId="long", delay=60),
    )
    assert ("Fix: Close it." in begun, "Fix: Close it." in ended) == (False, True)


def test_codex_has_failed_by_its_status_whatever_the_words(start):
    agent = start("codex", "--for", "codex", "--remind")
    check = agent.shell("sh check.sh")
    *_, asked = agent.run(
        "Go",
        agent.create("check.sh", "echo otters; exit 3\n"),
        check,
        agent.edit("check.sh", "echo otters; exit 3\n", "exit 0\n"),
        check,
        None,
    )
    assert "Error:\n    otters\n" in asked


def test_an_agent_has_only_the_loopback_and_nothing_of_this_environment(
    repo, tmp_path, monkeypatch
):
    monkeypatch.setenv("OUTER_VARIABLE", "outer value")
    agent = PROGRAMS["claude"](repo.root, tmp_path)
    _, environment, routes = agent.run(
        "Look", agent.shell("env"), agent.shell("echo routes=$(grep -vc Iface /proc/net/route)")
    )
    assert f"HOME={agent.home.root}\n" in environment
    assert "outer value" not in environment
    assert "routes=0" in routes
