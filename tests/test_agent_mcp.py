"""The MCP server, through the official client."""

import asyncio
import json
import os
import re

from mcp import Client, StdioServerParameters

from tests.driving import BIN, Base
from tests.test_agent import CARD, ERROR, HEADLINE, LEAKY, TASK, TOKEN, source, with_history
from tests.test_agent import project as project

READING = {"search", "recall", "show", "lessons", "audit"}
WRITING = {"new_entry", "new_card", "trigger", "dismiss", "accept", "retire", "settle"}
ENTRY = {"command": "kb", "args": ["mcp"]}


def serve(entry, cwd, talk):
    """Start the server as an agent's entry says, and talk to it with the SDK's client."""
    server = StdioServerParameters(
        command=str(BIN / entry["command"]),
        args=entry["args"],
        cwd=cwd,
        env=os.environ | entry.get("env", {}),
    )

    async def session():
        async with Client(server) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                text = result.content[0].text
                return text if result.is_error else json.loads(text)

            tools = (await client.list_tools()).tools
            assert {tool.name for tool in tools} == READING | WRITING
            assert {tool.name for tool in tools if tool.annotations.read_only_hint} == READING
            (prompt,) = (await client.get_prompt("audit")).messages
            named = set(re.findall(r"`(\w+)`", prompt.content.text))
            assert named >= {"audit", "show", "trigger", "accept", "retire", "settle"}
            await talk(call)

    asyncio.run(session())


def test_the_mcp_server_reads_and_writes(project):
    async def talk(call):
        made = await call("new_entry", title="Zebra", lessons=["Stripes differ."], links=["pool"])
        assert (await call("search", query="zebra"))[0]["id"] == made["id"]
        assert (await call("lessons", query="stripes"))[0]["title"] == "Zebra"
        assert await call("lessons", limit=0) == await call("lessons", limit=10**30) != []
        assert await call("search", query="zebra", limit=0)
        card = await call("new_card", title="Stripes", from_ref=made["id"])
        assert f"[[{made['id']}" in (await call("show", ref=card["id"]))["body"]
        assert "Did you mean pool" in await call("show", ref="pol")
        project.write({"cards/pool.md": CARD.replace("Close it", f"Close {TOKEN}")})
        for answer in (
            await call("search", query="close"),
            await call("recall", error=f"{ERROR} {TOKEN}"),
            await call("show", ref="pool"),
        ):
            assert "•" in str(answer)
            assert TOKEN[4:14].lower() not in str(answer).lower()

    serve(json.loads(project.read(".mcp.json"))["mcpServers"]["kb"], project.root, talk)


def test_mcp_recall_has_the_commands_abilities(repo, tmp_path):
    Base(with_history(repo, "notes/").root / "notes").ok("agent", "install", "--for", "cursor")
    entry = repo.read(".cursor/mcp.json").replace("${workspaceFolder}", repo.root.as_posix())
    repo.commit("Install")
    repo.commit("Undo", {"src/pool.py": source(LEAKY)})

    async def talk(call):
        async def texts(**arguments):
            return [x["text"].rstrip(".") for x in (await call("recall", **arguments))["lessons"]]

        assert await texts(diff=True, error=None) == []
        assert await texts(base="HEAD~") == await texts(about=TASK) == [HEADLINE]
        assert await texts(error=json.dumps({"error": ERROR})) == [HEADLINE]
        repo.git("reset", "-q", "--hard", "HEAD~")
        (lesson,) = (await call("recall", paths=["src/pool.py:2-5"]))["lessons"]
        assert lesson["places"] == [{"path": "src/pool.py", "line": 2, "end_line": 5}]
        shown = (await call("show", ref=lesson["id"]))["body"]
        assert (HEADLINE in shown, "Audit" in shown) == (True, False)
        long = "# Size\n\n## Lesson\n\nSize `src/pool.py` by load. " + "It is so. " * 50
        repo.write({"notes/cards/size.md": long})
        for more, count in (({}, 2), ({"limit": 1}, 1), ({"full": True}, 1)):
            assert len(await texts(paths=["src/pool.py"], budget=500, **more)) == count

    serve(json.loads(entry)["mcpServers"]["kb"], tmp_path, talk)


def test_a_lesson_is_written_with_a_trigger_and_then_corrected(project):
    async def talk(call):
        async def triggers():
            return (await call("lessons", query="otters"))[0]["triggers"]

        when = {"when_paths": ["src/**"], "when_regex": "[0-9]"}  # which also reads as JSON
        ref = (await call("new_entry", title="Otters", lessons=["Feed otters once."], **when))["id"]
        assert await triggers() == [{"paths": ["src/**"], "regex": "[0-9]"}]
        before = project.files()
        tried = await call("trigger", ref=ref, regex=r"link\.release", dry_run=True)
        assert (tried["fired"], tried["examples"][0]["path"]) == (1, "src/pool.py")
        assert "cannot run" in await call("trigger", ref=ref, regex="(")
        assert project.files() == before
        await call("trigger", ref=ref, error="fed twice", replace=True)
        await call("dismiss", ref=ref, paths=["src/pool.py"])
        assert await triggers() == [{"error": "fed twice"}, {"except": ["src/pool.py"]}]
        project.write({"cards/herons.md": "# Herons\n\nThey wade.\n"})
        await call("accept", ref="herons", lesson="Let herons wade.")
        assert (await call("lessons", query="herons"))[0]["text"] == "Let herons wade."
        await call("retire", ref=ref, why="They left.", by="herons")
        assert "Otters" not in [one["title"] for one in await call("lessons", limit=0)]

    serve(ENTRY, project.root, talk)


def test_the_audit_can_be_worked_down_to_nothing(project):
    async def talk(call):
        items = await call("audit", kind="no-trigger")
        cog, gate = sorted(item["id"] for item in items)
        await call("trigger", ref=cog, command="git push .*--force")
        await call("settle", kind="no-trigger", ref=gate)
        assert await call("audit", kind="no-trigger") == []
        assert "no-trigger" in await call("audit", kind="no-triger")
        project.write({"cards/latin.md": b"caf\xe9"})
        found = await call("recall", command="git push origin --force")
        assert [lesson["id"] for lesson in found["lessons"]] == [cog]
        assert "skipped cards/latin.md" in found["remarks"][0]

    serve(ENTRY, project.root, talk)
