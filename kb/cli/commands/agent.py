import sys

import click

from kb.cli import options, output


@click.group("agent")
def command() -> None:
    """Bring lessons to coding agents.

    \b
    Example:
      kb agent install
    """


@command.command()
@click.option("--remind", is_flag=True, help="Remind the agent once when commits have no entry.")
@options.json_option
def install(remind: bool, as_json: bool) -> None:
    """Add instructions for agents, and Claude Code hooks.

    Edits AGENTS.md or CLAUDE.md and .claude/settings.json. kb agent uninstall undoes it.

    \b
    Example:
      kb agent install --remind
    """
    from kb.write.setup import agent_setup

    _report(agent_setup.install(options.open_settings(), remind=remind), as_json)


@command.command()
@options.json_option
def uninstall(as_json: bool) -> None:
    """Remove what install added.

    \b
    Example:
      kb agent uninstall
    """
    from kb.write.setup import agent_setup

    _report(agent_setup.uninstall(options.open_settings()), as_json)


def _report(changed: list[str], as_json: bool) -> None:
    if as_json:
        output.as_json({"changed": changed})
    else:
        output.text("\n".join(f"changed {path}" for path in changed) or "nothing to change")


@command.command()
def hook() -> None:
    """Answer a Claude Code hook event from stdin. Always exits 0.

    \b
    Example:
      echo '{"hook_event_name": "SessionStart"}' | kb agent hook
    """
    try:
        from kb.agent import hooks

        if answer := hooks.answer(sys.stdin.buffer.read(), options.given_root()):
            output.lines([answer])
    except Exception as error:  # a fault in kb must never get in the agent's way
        output.remark(f"hook skipped: {error}")
