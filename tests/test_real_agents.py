"""What the model of each real agent receives. `news[n]` is what is new after the nth step."""

import pytest

from tests.real_agents.programs import PROGRAMS
from tests.test_agent import ERROR, FIXED, HEADLINE, LEAKY, with_history


@pytest.fixture(params=PROGRAMS)
def agent(request, repo, tmp_path):
    program = PROGRAMS[request.param](repo.root, tmp_path)
    with_history(repo).write({"kb.toml": 'sources = ["cards", "journal"]'})
    repo.ok("agent", "install", "--for", request.param)
    repo.commit("Install", {"fail.sh": f"echo '{ERROR}'; exit 1"})
    return program


def test_a_session(agent):
    first, read, undone, broken, passed, failed = agent.run(
        "Carry on",
        agent.read("src/pool.py"),
        agent.edit("src/pool.py", FIXED, LEAKY),
        agent.edit("src/pool.py", LEAKY, "    rows = pool.grab(query)\n"),
        agent.shell("expr 3 + 4"),
        agent.shell("sh fail.sh"),
    )
    assert ("kb new-entry" in first, "A day" in first, HEADLINE in first) == (True, True, False)
    assert HEADLINE in read
    assert "Why: removes lines from" in undone
    assert f"breaks a check:\n- src/pool.py:2: {HEADLINE}" in broken
    assert "project's notes" not in passed
    assert "Fix: Close it." in failed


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
