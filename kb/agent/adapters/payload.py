"""The JSON that an agent sends to a hook. A field that is absent or of another type is empty."""

import json
from contextlib import suppress
from pathlib import Path

from kb.agent.edited_text import Replacement, ToolEdit
from kb.agent.events import Event, Kind


class Payload:
    """Methods take several names where agents, or versions of one, spell a field differently."""

    def __init__(self, value: object) -> None:
        if isinstance(value, str):  # Cursor and Copilot put JSON inside a string
            with suppress(ValueError):
                value = json.loads(value)
        self._fields = value if isinstance(value, dict) else {}

    def value(self, *names: str) -> object:
        return next((self._fields[n] for n in names if self._fields.get(n) is not None), None)

    def has(self, *names: str) -> bool:
        return self.value(*names) is not None

    def text_or_none(self, *names: str) -> str | None:
        value = self.value(*names)
        return value if isinstance(value, str) else None

    def text(self, *names: str) -> str:
        return self.text_or_none(*names) or ""

    def part(self, *names: str) -> "Payload":
        return Payload(self.value(*names))

    def items(self, name: str) -> list[object]:
        value = self.value(name)
        return value if isinstance(value, list) else []

    def with_field(self, name: str, value: object) -> "Payload":
        return Payload(self._fields | {name: value})

    def strings(self) -> str:
        """Every string in a result whose fields are not documented."""
        return "\n".join(value for value in self._fields.values() if isinstance(value, str))

    def event(self, kind: Kind, text: str = "") -> Event:
        """An event with the fields that all agents share."""
        session = self.text("conversation_id", "session_id", "sessionId")
        is_cleared = kind == "start" and self.text("source") in ("clear", "compact")
        cwd, subagent = Path(self.text("cwd")).absolute(), self.text("agent_id")
        return Event(kind, session, cwd, text, is_cleared=is_cleared, subagent=subagent)

    def shell_event(self, kind: Kind, output: str = "", status: int | None = None) -> Event:
        arguments = self.part("tool_input", "toolArgs")
        event = self.event(kind, output)
        cwd = event.cwd / arguments.text("dir_path", "working_directory")
        return event._replace(cwd=cwd, command=arguments.text("command"), status=status)

    def stop_event(self) -> Event | None:
        """Nothing for the stop that follows a question of a stop hook, so that none can loop."""
        return None if self.value("stop_hook_active", "loop_count") else self.event("stop")

    def file_event(self, arguments: "Payload", *, is_edit: bool) -> Event | None:
        """A read or an edit of the one file that a tool's arguments name."""
        path = arguments.text("file_path", "notebook_path", "path")
        if not path:
            return None
        if not is_edit:
            return self.event("read")._replace(reads=(path,))
        steps = [arguments, *map(Payload, arguments.items("edits"))]
        replacements = tuple(
            Replacement(old, step.text("new_string", "new_str"), step.value("replace_all") is True)
            for step in steps
            if (old := step.text("old_string", "old_str"))
        )
        content = arguments.text_or_none("content", "contents", "file_text")
        if content is None and arguments.value("old_string") == "":  # how Edit makes a new file
            content = arguments.text("new_string")
        original = self.part("tool_response").text_or_none("originalFile")
        return self.event("edit")._replace(edits=(ToolEdit(path, replacements, content, original),))
