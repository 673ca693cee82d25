import click

from kb.cli import options


@click.command("lsp")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some editors add it
def command() -> None:
    """Serve the knowledge base to an editor, as a language server on stdio.

    \b
    Example:
      kb --root docs/notes lsp
    """
    import gc
    import os

    options.require_extra("lsp", "pygls")
    from kb.editor import server

    gc.set_threshold(50_000)  # unlike the other commands, this one runs for days
    server.create(options.given_root() or os.environ.get("KB_ROOT")).start_io()
