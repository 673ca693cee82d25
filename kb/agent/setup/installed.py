"""What the agents' hook files say about kb's set-up."""

import shlex
from pathlib import Path

from kb import git
from kb.agent.adapters import ADAPTERS
from kb.agent.adapters.adapter import PROJECT_VARIABLE, Adapter
from kb.agent.setup.hook_file import OwnHook, has_hooks, own_hooks
from kb.agent.setup.json_file import JsonFile
from kb.system import files


def hooks_in(file: Path) -> list[OwnHook]:
    text = (files.current(file) or b"").decode(errors="replace")
    return list(own_hooks(JsonFile(file, text))) if has_hooks(file, text) else []


def reminds(top: Path) -> bool:
    """Whether a hook that `--remind` adds is installed."""
    return any(
        own.event == agent.stop_event
        for agent in ADAPTERS.values()
        for own in hooks_in(top / agent.hook_file)
    )


def root_for_subfolder(agent: Adapter, start: Path) -> str | None:
    """The root that the project's own hooks name, if the agent was started too deep to run them.

    A hook of the user's runs in every folder, and must answer only where kb is installed.
    """
    top = git.top_level(start)
    if top is None or hooks_in(start / agent.hook_file):
        return None
    for own in hooks_in(top / agent.hook_file):
        _, option, root, *_ = shlex.split(own.command)
        root = root.removeprefix(f"${PROJECT_VARIABLE}/") if option == "--root" else "."
        return str(top / root)
    return None
