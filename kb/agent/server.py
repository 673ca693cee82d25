"""The MCP server. Each call reads the notes afresh and answers with the command's JSON."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import BeforeValidator, Field

from kb import __version__
from kb.api import KnowledgeBase
from kb.errors import KbError
from kb.parse import note_secrets
from kb.text import limits
from kb.text.serialise import to_data, to_json
from kb.write.create import card, entry
from kb.write.create.new_note import Content

_INSTRUCTIONS = (
    "This project's engineering journal and cards of solved problems. Call recall before you "
    "change a file and when something fails, and new_entry when you finish a piece of work."
)


def _as_text(value: object) -> object:
    return json.dumps(value) if isinstance(value, dict | list) else value or ""


# Some versions of the SDK parse a string that looks like JSON, unless its type is exactly `str`.
Text = Annotated[str, BeforeValidator(_as_text)]
Count = Annotated[int, Field(ge=0)]
Limit = Annotated[int, Field(description="0 for all")]


# By these marks, an agent such as Codex decides whether to ask the user before a call.
_ONLY_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_WRITES = ToolAnnotations(destructive_hint=False, open_world_hint=False)


def _listed(items: object) -> CallToolResult:
    """Left without an object, Gemini CLI takes the text's array for one, and then refuses it."""
    text = to_json(items)
    return CallToolResult(
        content=[TextContent(type="text", text=text)],
        structured_content={"results": json.loads(text)},
    )


def create(root: Path) -> MCPServer:
    server = MCPServer("kb", instructions=_INSTRUCTIONS, version=__version__)
    reads = server.tool(annotations=_ONLY_READS, structured_output=False)
    writes = server.tool(annotations=_WRITES, structured_output=False)

    @contextmanager
    def opened() -> Iterator[KnowledgeBase]:
        try:
            yield KnowledgeBase.open(root)
        except (KbError, OSError) as error:
            raise ToolError(str(error)) from None

    @reads
    def search(query: str, limit: Limit = 10) -> CallToolResult:
        """Search the notes for words, a question or an error line. Takes tag: and type: too."""
        with opened() as base:
            return _listed(base.search(query, limits.at_most(limit)))

    @reads
    def recall(
        paths: list[str] | None = None,
        error: Text = "",
        diff: bool = False,
        base: Text = "",
        about: Text = "",
        limit: Count | None = None,
        full: bool = False,
        budget: int | None = None,
    ) -> str:
        """The lessons that apply. With no arguments, to the uncommitted changes.

        paths: files, folders, or lines as PATH:LINE[-LINE]. error: a failure's text. diff: the
        uncommitted changes. base: all changes since the merge base with this revision. about: a
        task or a question, in words. limit: how many lessons, 0 for all. full: let the budget
        count whole texts, not headlines. budget: how many characters.
        """
        with opened() as notes:
            found = notes.recall(
                paths or (),
                diff=diff,
                error=error or None,
                budget=budget,
                base=base or None,
                about=about or None,
                limit=limit,
                full=full,
            )
            return to_json(found)

    @reads
    def show(ref: str) -> str:
        """One note by id, title or path. A lesson's id or `id#Heading` gives just that part."""
        with opened() as base:
            note, body = base.workspace.references.excerpt(ref)
            return to_json({**to_data(note), "body": note_secrets.masked(body)})

    @reads
    def lessons(query: str = "", limit: Limit = 10) -> CallToolResult:
        """The best lessons and dead ends, for a subject if one is given."""
        with opened() as base:
            return _listed(base.lessons(query, max(limits.at_most(limit), 0)))

    @writes
    def new_entry(
        title: str = "",
        body: str = "",
        lessons: list[str] | None = None,
        links: list[str] | None = None,
        tags: list[str] | None = None,
    ) -> str:
        """Write a journal entry about finished work. Git supplies branch, commits and files."""
        with opened() as base:
            content = Content(title, body, lessons or (), links or (), tags or ())
            return to_json(entry.new_entry(base, content))

    @writes
    def new_card(
        title: str,
        body: str = "",
        type: str = "qa",
        from_ref: Text = "",
        lessons: list[str] | None = None,
        links: list[str] | None = None,
        tags: list[str] | None = None,
    ) -> str:
        """Write a qa, delta, debug, pattern or plan card, if wanted from an entry or section."""
        with opened() as base:
            content = Content(title, body, lessons or (), links or (), tags or ())
            return to_json(card.new_card(base, content, type, from_ref or None))

    return server
