import click

from kb.cli import options
from kb.errors import KbError


@click.command("mcp")
def command() -> None:
    """Serve the knowledge base to agents over MCP on stdio.

    \b
    Example:
      claude mcp add kb -- kb mcp
    """
    from importlib.util import find_spec

    if find_spec("mcp") is None:
        raise KbError("this needs the mcp extra. In a clone of kb, run: pip install '.[mcp]'")
    from kb.agent import server

    server.create(options.open_settings().root).run("stdio")
