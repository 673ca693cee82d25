"""The MCP server. Each call reads the notes afresh and answers with the command's JSON."""

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace as with_fields
from pathlib import Path
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import BeforeValidator, Field

from kb import __version__, write
from kb import audit as auditing
from kb.api import KnowledgeBase
from kb.errors import KbError
from kb.parse import note_secrets
from kb.text import limits
from kb.text.serialise import to_data, to_json
from kb.write import settling
from kb.write.create import card, entry
from kb.write.create.new_note import Content
from kb.write.edits import Rewrite
from kb.write.refactor import retire as retiring
from kb.write.subjects import Subject

_INSTRUCTIONS = (
    "This project's engineering journal and cards of solved problems. Call recall before you "
    "change a file and when something fails, and new_entry when you finish a piece of work."
)
_AUDIT_PROMPT = Path(__file__).with_name("audit_prompt.txt")


def _as_text(value: object) -> object:
    return json.dumps(value) if isinstance(value, dict | list) else value or ""


# Some versions of the SDK parse a string that looks like JSON, unless its type is exactly `str`.
Text = Annotated[str, BeforeValidator(_as_text)]
Count = Annotated[int, Field(ge=0)]
Limit = Annotated[int, Field(description="0 for all")]
Globs = Annotated[list[str] | None, Field(description="A changed file matches, as in src/**/*.py")]
LineRegex = Annotated[Text, Field(description="A changed line matches this regular expression")]
ErrorRegex = Annotated[Text, Field(description="An error's text matches this regular expression")]
CommandRegex = Annotated[Text, Field(description="A shell command matches this regular expression")]
Opened = Callable[[], AbstractContextManager[KnowledgeBase]]


# By these marks, an agent such as Codex decides whether to ask the user before a call.
_ONLY_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_WRITES = ToolAnnotations(destructive_hint=False, open_world_hint=False)


def _listed(base: KnowledgeBase, items: object) -> CallToolResult:
    """Left without an object, Gemini CLI takes the text's array for one, and then refuses it."""
    text, remarks = to_json(items), base.workspace.skipped()
    return CallToolResult(
        content=[TextContent(type="text", text=part) for part in (text, *remarks)],
        structured_content={"results": json.loads(text), "remarks": remarks},
    )


def create(root: Path) -> MCPServer:
    """No note is read before the first call, as Copilot CLI drops a server that starts slowly."""
    server = MCPServer("kb", instructions=_INSTRUCTIONS, version=__version__)

    @contextmanager
    def opened() -> Iterator[KnowledgeBase]:
        try:
            yield KnowledgeBase.open(root)
        except (KbError, OSError) as error:
            raise ToolError(str(error)) from None

    @server.prompt(name="audit")
    def work_through_audit() -> str:
        """Work through what the notes need: lessons, triggers, repeats and stale advice."""
        return _AUDIT_PROMPT.read_text(encoding="utf-8")

    _add_reading_tools(server, opened)
    _add_writing_tools(server, opened)
    _add_correcting_tools(server, opened)
    return server


def _add_reading_tools(server: MCPServer, opened: Opened) -> None:
    reads = server.tool(annotations=_ONLY_READS, structured_output=False)

    @reads
    def search(query: str, limit: Limit = 10) -> CallToolResult:
        """Search the notes for words, a question or an error line. Takes tag: and type: too."""
        with opened() as base:
            return _listed(base, base.search(query, limits.at_most(limit)))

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
        command: Text = "",
    ) -> str:
        """The lessons that apply. With no arguments, to the uncommitted changes.

        paths: files, folders, or lines as PATH:LINE[-LINE]. error: a failure's text. diff: the
        uncommitted changes. base: all changes since the merge base with this revision. about: a
        task or a question, or with a change what it is for. command: a shell command that you
        mean to run. limit: how many lessons, 0 for all. full: let the budget count whole texts,
        not headlines. budget: how many characters.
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
                command=command or None,
            )
            remarks = dict.fromkeys([*found.remarks, *notes.workspace.skipped()])
            return to_json(with_fields(found, remarks=tuple(remarks)))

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
            return _listed(base, base.lessons(query, max(limits.at_most(limit), 0)))

    @reads
    def audit(kind: Text = "", limit: Limit = 20) -> CallToolResult:
        """What in the notes needs a hand, most useful first, with the command that settles it.

        kind: unreviewed, no-lesson, no-trigger, noisy, duplicate or stale. The commands in `next`
        and `otherwise` are the tools of the same names.
        """
        with opened() as base:
            return _listed(base, auditing.audit(base.workspace, kind or None, limit))


def _add_writing_tools(server: MCPServer, opened: Opened) -> None:
    writes = server.tool(annotations=_WRITES, structured_output=False)

    @writes
    def new_entry(
        title: str = "",
        body: str = "",
        lessons: list[str] | None = None,
        links: list[str] | None = None,
        tags: list[str] | None = None,
        when_paths: Globs = None,
        when_regex: LineRegex = "",
        when_error: ErrorRegex = "",
        when_command: CommandRegex = "",
    ) -> str:
        """Write a journal entry about finished work. Git supplies branch, commits and files.

        A lesson says what to do, and why. The when_ arguments make its trigger: all must hold.
        """
        when = _given(paths=when_paths, regex=when_regex, error=when_error, command=when_command)
        with opened() as base:
            content = Content(title, body, lessons or (), links or (), tags or (), when)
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
        when_paths: Globs = None,
        when_regex: LineRegex = "",
        when_error: ErrorRegex = "",
        when_command: CommandRegex = "",
    ) -> str:
        """Write a qa, delta, debug, pattern or plan card, if wanted from an entry or section.

        The when_ arguments make the trigger of its lesson: all must hold.
        """
        when = _given(paths=when_paths, regex=when_regex, error=when_error, command=when_command)
        with opened() as base:
            content = Content(title, body, lessons or (), links or (), tags or (), when)
            return to_json(card.new_card(base, content, type, from_ref or None))


def _add_correcting_tools(server: MCPServer, opened: Opened) -> None:
    writes = server.tool(annotations=_WRITES, structured_output=False)

    @writes
    def trigger(
        ref: str,
        paths: Globs = None,
        regex: LineRegex = "",
        pattern: Annotated[Text, Field(description="An ast-grep pattern for changed code")] = "",
        language: Annotated[Text, Field(description="The language of the pattern")] = "",
        error: ErrorRegex = "",
        command: CommandRegex = "",
        except_paths: list[str] | None = None,
        replace: bool = False,
        dry_run: bool = False,
    ) -> str:
        """Say when a note or lesson applies, and see where that would have fired in past commits.

        All given keys must hold. With none, its present triggers are tried. Use dry_run first, and
        read the example lines. replace drops its other triggers.
        """
        keys = _given(regex=regex, pattern=pattern, language=language, error=error, command=command)
        keys |= _given(paths=paths, except_paths=except_paths)
        with opened() as base:
            return to_json(write.add_trigger(base, ref, **keys, replace=replace, dry_run=dry_run))

    @writes
    def dismiss(ref: str, paths: list[str]) -> str:
        """Record that a note or lesson, though true, does not apply in these files or folders."""
        with opened() as base:
            return to_json(write.dismiss(base, ref, paths))

    @writes
    def accept(ref: str, lesson: Text = "") -> str:
        """Mark text that was copied from a commit as read. `lesson` adds one, to any note."""
        with opened() as base:
            note = write.accept(base, ref, lesson or None)
            return to_json({"id": note.id, "path": note.path})

    @writes
    def retire(ref: str, why: Text = "", by: Text = "") -> str:
        """Mark a note or lesson as no longer true. by: the note or lesson that takes its place."""
        with opened() as base:
            return _carried_out(base, *retiring.plan(base.workspace, ref, why, by))

    @writes
    def settle(kind: str, ref: str, names: list[str] | None = None) -> str:
        """Record that an item of the audit is right as it is, so that it is not listed again.

        names: for duplicate, the lessons that it differs from; for stale, the names that are gone.
        """
        with opened() as base:
            return _carried_out(
                base, *settling.plan(base.workspace, kind.lower(), ref, names or ())
            )


def _carried_out(base: KnowledgeBase, subject: Subject, rewrite: Rewrite | None) -> str:
    if rewrite:
        rewrite.write(base.workspace.settings)
    return to_json({"id": subject.id, "path": subject.note.path})


def _given(**arguments: object) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value}
