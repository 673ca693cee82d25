import asyncio
import json
import os
import time

import pytest
from mcp import Client, StdioServerParameters

from tests.driving import BIN

CARD = (
    "# Pool\n\n`src/pool.py` raised QueuePoolOverflow.\n\n## Fix\n\nClose it.\n\n## Lesson\n\n"
    "Use `with`.\n\n## Next\n\n- Audit"
)
THEIRS = (
    '{\r\n\t"model":   "é",\r\n'
    '\t"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"command": "mine"}]}]}\r\n}'
)


def hook(base, name, session="s", **fields):
    event = {"hook_event_name": name, "session_id": session, "cwd": str(base.root), **fields}
    result = base.ok("agent", "hook", stdin=json.dumps(event))
    assert result.err == ""
    if not result.out:
        return ""
    (specific,) = json.loads(result.out).values()
    assert specific.keys() == {"hookEventName", "additionalContext"}
    assert specific["hookEventName"] == name
    return specific["additionalContext"]


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"CLAUDE.md": "# Mine\r\nNo final line end", ".claude/settings.json": THEIRS},
        {"AGENTS.md": "A\n", "CLAUDE.md": "C\n"},
    ],
)
def test_install_is_repeatable_and_can_be_undone(repo, files):
    before = repo.write(files).files()
    name = "CLAUDE.md" if list(files)[:1] == ["CLAUDE.md"] else "AGENTS.md"
    assert repo.json("agent", "install")["changed"] == [name, ".claude/settings.json"]
    assert repo.read(name).startswith(files.get(name, ""))
    hooks = json.loads(repo.read(".claude/settings.json"))["hooks"]
    assert hooks.keys() == {"SessionStart", "PreToolUse", "PostToolUseFailure"}
    assert hooks["PreToolUse"][-1]["hooks"][0]["command"] == "kb agent hook"
    assert repo.json("agent", "install")["changed"] == []
    repo.ok("agent", "install", "--remind")
    repo.ok("agent", "uninstall")
    assert repo.files() == before


def test_install_changes_nothing_if_the_settings_are_broken(repo):
    assert "not valid JSON" in repo.write({".claude/settings.json": "{oops"}).refused(
        "agent", "install"
    )


def test_the_start_gives_recent_entries_and_open_work(base):
    base.write(
        {
            "pool.md": CARD,
            "LOG.md": "".join(f"## 2026-01-0{n}: Day{n}\n\nx\n\n" for n in range(1, 8)),
        }
    )
    context = hook(base, "SessionStart")
    assert ("Day7" in context, "Day2" in context, "- Audit [[pool]]" in context) == (
        True,
        False,
        True,
    )


def test_a_lesson_is_given_once_in_a_session(base):
    base.write({"pool.md": CARD + " src/other.py"})

    def read(path, session="s"):
        return hook(
            base,
            "PreToolUse",
            session,
            tool_name="Read",
            tool_input={"file_path": str(base.root / path)},
        )

    assert "Use `with`." in read("src/pool.py")
    assert (
        read("src/pool.py")
        == read("src/other.py")
        == read("src/none.py")
        == read("../pool.py", "t")
        == ""
    )
    assert "Use `with`." in read("src/pool.py", "t")
    hook(base, "SessionStart", source="compact")
    assert "Use `with`." in read("src/pool.py")


def test_a_failure_brings_the_earlier_fix(base):
    base.write({"pool.md": CARD})
    assert hook(base, "PostToolUseFailure", error="Exit code 1\nls: no such file") == ""
    assert "Fix: Close it." in hook(
        base, "PostToolUseFailure", error="Exit code 1\ndb.QueuePoolOverflow"
    )


def test_the_reminder_is_opt_in_and_comes_once(repo):
    repo.commit("Work", {"a.py": ""})
    assert hook(repo, "Stop") == ""
    repo.ok("agent", "install", "--remind")
    assert hook(repo, "Stop", stop_hook_active=True) == ""
    assert "1 commit has no journal entry" in hook(repo, "Stop")
    assert hook(repo, "Stop") == ""
    repo.ok("new-entry")
    assert hook(repo, "Stop", "another") == ""


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        (["agent", "hook"], "not json"),
        (["agent", "hook"], "[]"),
        (["agent", "hook"], '{"hook_event_name": "PreToolUse", "tool_input": 3}'),
        (["agent", "hook", "--unknown"], "{}"),
        (["--root", "nowhere", "agent", "hook"], '{"hook_event_name": "SessionStart"}'),
    ],
)
def test_a_hook_always_exits_0(base, arguments, stdin):
    result = base.process(*arguments, stdin=stdin)
    assert (result.status, result.out) == (0, "")
    assert "Traceback" not in result.err


def test_a_hook_does_not_wait_for_a_first_index(base):
    base.write({"pool.md": CARD, **{f"n{n}.md": f"Note {n}" for n in range(150)}})
    event = json.dumps({"hook_event_name": "PostToolUseFailure", "error": "QueuePoolOverflow"})
    assert base.process("agent", "hook", stdin=event) == (0, "", "")
    for _ in range(100):
        if answer := base.process("agent", "hook", stdin=event).out:
            break
        time.sleep(0.2)
    assert "Close it." in answer


def test_the_mcp_server_with_the_sdk_client(base):
    base.write({"cards/pool.md": CARD})
    server = StdioServerParameters(
        command=str(BIN / "kb"), args=["--root", str(base.root), "mcp"], env=dict(os.environ)
    )

    async def session():
        async with Client(server) as client:

            async def call(tool, **arguments):
                return json.loads((await client.call_tool(tool, arguments)).content[0].text)

            names = {tool.name for tool in (await client.list_tools()).tools}
            assert names == {"search", "recall", "show", "lessons", "new_entry", "new_card"}
            assert (await call("recall", paths=["src/pool.py"]))["lessons"][0][
                "text"
            ] == "Use `with`."
            made = await call(
                "new_entry", title="Zebra", lessons=["Stripes differ."], links=["pool"]
            )
            assert (await call("search", query="zebra"))[0]["id"] == made["id"]
            assert (await call("lessons", query="stripes"))[0]["title"] == "Zebra"
            card = await call("new_card", title="Stripes", from_ref=made["id"])
            assert f"From [[{made['id']}]]" in (await call("show", ref=card["id"]))["body"]
            failed = await client.call_tool("show", {"ref": "pol"})
            assert failed.is_error
            assert "Did you mean pool" in failed.content[0].text

    asyncio.run(session())
