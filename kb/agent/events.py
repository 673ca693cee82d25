"""What happened in an agent's session, in terms that belong to no one agent."""

from pathlib import Path
from typing import Literal, NamedTuple

from kb.agent.edited_text import ToolEdit

# `command` comes before a shell command runs, `running` when it goes on in the background, and
# `ran` when it has ended.
Kind = Literal["start", "prompt", "read", "edit", "command", "running", "ran", "stop"]


class Event(NamedTuple):
    """`text` is the prompt or the command's output. Paths are absolute or from `cwd`.

    `session` is empty if the agent gave no id. `is_cleared` says that the agent has lost what it
    was told before.
    """

    kind: Kind
    session: str
    cwd: Path
    text: str = ""
    reads: tuple[str, ...] = ()
    edits: tuple[ToolEdit, ...] = ()
    is_cleared: bool = False
    subagent: str = ""
    command: str = ""
    status: int | None = None  # the command's exit status, where the agent tells it
    shell: str = ""  # the agent's id for a command whose end it reports apart from its start

    @property
    def files(self) -> list[Path]:
        return [self.cwd / path for path in (*self.reads, *(edit.path for edit in self.edits))]
