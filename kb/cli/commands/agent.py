import sys

import click

from kb.cli import options, output
from kb.errors import KbError

# The keys of `kb.agent.adapters.ADAPTERS`, which `kb --help` should not have to import.
AGENTS = click.Choice(("claude", "codex", "cursor", "gemini", "copilot"), case_sensitive=False)


@click.group("agent")
def command() -> None:
    """Bring lessons to coding agents.

    \b
    Example:
      kb agent install
    """


@command.command()
@click.option("--for", "names", type=AGENTS, multiple=True, help="Repeatable. Default: claude.")
@click.option("--remind", is_flag=True, help="When the agent stops, ask once for a missing lesson.")
@click.option("--user", is_flag=True, help="Add hooks to your own settings, for use in subfolders.")
@options.json_option
def install(names: tuple[str, ...], remind: bool, user: bool, as_json: bool) -> None:
    """Add an agent's hooks, MCP entry and instructions.

    Nothing else in the agent's files changes, and kb agent uninstall undoes it.

    \b
    Example:
      kb agent install --for claude --for codex
    """
    from kb.agent.adapters import ADAPTERS
    from kb.agent.setup import install, status

    agents = [ADAPTERS[name] for name in dict.fromkeys(names or ["claude"])]
    settings = options.open_settings()
    if user:
        if remind:
            raise KbError("--remind is a project's choice. Give it to an install without --user.")
        _report(install.install_for_user(settings.top, agents), as_json)
        output.remark("these hooks answer only in projects where kb agent install has been run.")
        return
    changed = install.install(settings, agents, remind=remind)
    _report(changed, as_json)
    for agent in agents if changed else ():
        for condition in status.conditions(agent):
            output.remark(condition)
    try:
        options.require_extra("mcp", "mcp")
    except KbError as error:
        output.remark(f"the hooks work, but the MCP server will not start: {error}")


@command.command()
@click.option("--for", "names", type=AGENTS, multiple=True, help="Repeatable. Default: all.")
@click.option("--user", is_flag=True, help="Remove the hooks from your own settings instead.")
@options.json_option
def uninstall(names: tuple[str, ...], user: bool, as_json: bool) -> None:
    """Remove what install added.

    \b
    Example:
      kb agent uninstall --for codex
    """
    from kb.agent.adapters import ADAPTERS
    from kb.agent.setup import install

    settings, agents = options.open_settings(), [ADAPTERS[name] for name in names or ADAPTERS]
    if user:
        agents = [agent for agent in agents if names or agent.user_hook_file]
        _report(install.uninstall_for_user(settings.top, agents), as_json)
    else:
        _report(install.uninstall(settings, agents), as_json)


@command.command()
@click.option("--for", "names", type=AGENTS, multiple=True, help="Repeatable. Default: all.")
@options.json_option
def status(names: tuple[str, ...], as_json: bool) -> None:
    """Say which agents are set up, when each last ran a hook, and what may silence it.

    \b
    Example:
      kb agent status
    """
    from kb.agent.adapters import ADAPTERS
    from kb.agent.setup import status

    settings = options.open_settings()
    found = [status.of(settings, ADAPTERS[name]) for name in dict.fromkeys(names or ADAPTERS)]
    if as_json:
        output.as_json(found)
        return
    lines = []
    for one in found:
        facts = ["installed" + " with --remind" * one.remind if one.installed else "not installed"]
        if one.last_run:
            facts.append(f"a hook last ran at {one.last_run[:19].replace('T', ' ')}")
        elif one.installed:
            facts.append("no hook has run yet")
        lines.append(f"{one.agent}: {'; '.join(facts)}")
        lines += [f"  problem: {text}" for text in one.problems]
        lines += [f"  if silent: {text}" for text in one.conditions]
    if any(one.installed for one in found):
        lines.append("kb must be on the agent's PATH, which in an editor may differ from this one.")
    output.text("\n".join(lines))


def _report(changed: list[str], as_json: bool) -> None:
    if as_json:
        output.as_json({"changed": changed})
    else:
        output.text("\n".join(f"changed {path}" for path in changed) or "nothing to change")


@command.command()
@click.option("--for", "name", type=AGENTS, help="Default: whoever runs Claude Code's hook file.")
@click.option("--user", is_flag=True, help="Answer only where a project's own hooks are not run.")
def hook(name: str | None, user: bool) -> None:
    """Answer an agent's hook event from stdin. Always exits 0.

    \b
    Example:
      echo '{"hook_event_name": "SessionStart"}' | kb agent hook
    """
    try:
        from kb.agent import hooks

        if sys.stdin is None or sys.stdin.isatty():
            raise KbError("stdin is closed or a terminal. Pipe an agent's event to it as JSON.")
        if answer := hooks.answer(
            sys.stdin.buffer.read(), options.given_root(), name, is_users=user
        ):
            output.lines([answer])
    except Exception as error:  # a fault in kb must never get in the agent's way
        output.remark(f"hook skipped: {str(error) or type(error).__name__}")
