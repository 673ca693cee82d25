"""What happened in an agent's session, in terms that belong to no one agent."""

from pathlib import Path
from typing import Literal, NamedTuple

from kb.agent.edited_text import ToolEdit

Kind = Literal["start", "prompt", "read", "edit", "failure", "stop"]


class Event(NamedTuple):
    """`text` is the prompt or the failed command's output. Paths are absolute or from `cwd`.

    `session` names one context window, so a subagent has its own. It is empty if the agent gave
    none. `is_cleared` says that the agent has lost what it was told before.
    """

    kind: Kind
    session: str
    cwd: Path
    text: str = ""
    reads: tuple[str, ...] = ()
    edits: tuple[ToolEdit, ...] = ()
    is_cleared: bool = False

    @property
    def files(self) -> list[Path]:
        return [self.cwd / path for path in (*self.reads, *(edit.path for edit in self.edits))]
