"""For each agent, whether kb is installed and has been heard from, and what may silence it."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kb.agent import activity
from kb.agent.adapters.adapter import Adapter
from kb.agent.setup import installed
from kb.agent.setup.hook_file import OwnHook
from kb.errors import KbError
from kb.settings import Settings
from kb.system import files


@dataclass(frozen=True)
class Status:
    """kb has seen each of `problems`. It cannot see whether the `conditions` are met."""

    agent: str
    installed: bool
    remind: bool
    last_run: str | None  # an ISO time
    problems: list[str]
    conditions: list[str]


def of(settings: Settings, agent: Adapter) -> Status:
    file = settings.top / agent.hook_file
    # A hook whose command the user has wrapped is not kb's own, but it does run kb.
    is_installed = b"agent hook" in (files.current(file) or b"")
    try:
        hooks = installed.hooks_in(file)
        problems = list(_problems(settings, agent, hooks)) if is_installed else []
    except KbError as error:
        hooks, problems = [], [str(error).removesuffix(" Nothing was changed.")]
    when = activity.last_run(settings, agent.name)
    return Status(
        agent.name,
        is_installed,
        any(own.event == agent.stop_event for own in hooks),
        when.isoformat() if when else None,
        problems,
        conditions(agent) if is_installed else [],
    )


def conditions(agent: Adapter) -> list[str]:
    """What the agent demands before it runs the project's hooks."""
    if not _needs_the_top(agent):
        return list(agent.conditions)
    in_a_subfolder = (
        f"Started in a subfolder, {agent.title} runs none of the project's hooks. For that, run: "
        f"kb agent install --for {agent.name} --user"
    )
    return [*agent.conditions, in_a_subfolder]


def _needs_the_top(agent: Adapter) -> bool:
    try:
        return agent.user_hook_file is not None and not installed.hooks_in(agent.user_hook_file())
    except (KbError, OSError, RuntimeError):  # the user's file is broken, or there is no home
        return True


def _problems(settings: Settings, agent: Adapter, hooks: list[OwnHook]) -> Iterator[str]:
    if hooks and not shutil.which("kb"):
        yield "kb is not on the PATH, so an agent that is started from this shell cannot run it."
    if settings.top in Path.cwd().parents and _needs_the_top(agent):
        yield f"This is a subfolder. Start {agent.title} in {settings.top}."
    wanted = agent.matchers
    current = {
        own.event
        for own in hooks
        if own.matcher == wanted.get(own.event) or not own.has_kbs_matcher(agent)
    }
    if hooks and (missing := [event for event in wanted if event not in current]):
        remind = " --remind" * any(own.event == agent.stop_event for own in hooks)
        yield (
            f"The hooks on {', '.join(missing)} are missing or from an earlier release. "
            f"Run: kb agent install --for {agent.name}{remind}"
        )
