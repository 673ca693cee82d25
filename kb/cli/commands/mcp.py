import click

from kb.cli import options


@click.command("mcp")
def command() -> None:
    """Serve the knowledge base to agents over MCP on stdio.

    \b
    Example:
      claude mcp add kb -- kb mcp
    """
    import gc
    import sys
    from pathlib import Path

    from kb.errors import KbError

    options.require_extra("mcp", "mcp")
    if sys.stdin is None:
        raise KbError("stdin is closed. An agent starts this server and talks to it on stdin.")
    from kb.agent import project_root, server

    gc.set_threshold(50_000)  # unlike most commands, this one runs for hours
    server.create(project_root.project_settings(options.given_root(), Path.cwd()).root).run("stdio")
