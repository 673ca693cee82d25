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
@click.option("--remind", is_flag=True, help="Remind Claude Code once when commits have no entry.")
@options.json_option
def install(names: tuple[str, ...], remind: bool, as_json: bool) -> None:
    """Add an agent's hooks, MCP entry and instructions.

    Nothing else in the agent's files changes, and kb agent uninstall undoes it.

    \b
    Example:
      kb agent install --for claude --for codex
    """
    from kb.agent.adapters import ADAPTERS
    from kb.agent.setup import install

    agents = [ADAPTERS[name] for name in dict.fromkeys(names or ["claude"])]
    changed = install.install(options.open_settings(), agents, remind=remind)
    _report(changed, as_json)
    for agent in agents:
        if changed and agent.next_step:
            output.remark(agent.next_step)
    try:
        options.require_extra("mcp", "mcp")
    except KbError as error:
        output.remark(f"the hooks work, but the MCP server will not start: {error}")


@command.command()
@click.option("--for", "names", type=AGENTS, multiple=True, help="Repeatable. Default: all.")
@options.json_option
def uninstall(names: tuple[str, ...], as_json: bool) -> None:
    """Remove what install added.

    \b
    Example:
      kb agent uninstall --for codex
    """
    from kb.agent.adapters import ADAPTERS
    from kb.agent.setup import install

    agents = [ADAPTERS[name] for name in names or ADAPTERS]
    _report(install.uninstall(options.open_settings(), agents), as_json)


def _report(changed: list[str], as_json: bool) -> None:
    if as_json:
        output.as_json({"changed": changed})
    else:
        output.text("\n".join(f"changed {path}" for path in changed) or "nothing to change")


@command.command()
@click.option("--for", "name", type=AGENTS, help="Default: whoever runs Claude Code's hook file.")
def hook(name: str | None) -> None:
    """Answer an agent's hook event from stdin. Always exits 0.

    \b
    Example:
      echo '{"hook_event_name": "SessionStart"}' | kb agent hook
    """
    try:
        from kb.agent import hooks

        if sys.stdin is None or sys.stdin.isatty():
            raise KbError("stdin is closed or a terminal. Pipe an agent's event to it as JSON.")
        if answer := hooks.answer(sys.stdin.buffer.read(), options.given_root(), name):
            output.lines([answer])
    except Exception as error:  # a fault in kb must never get in the agent's way
        output.remark(f"hook skipped: {str(error) or type(error).__name__}")
