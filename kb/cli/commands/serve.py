import click

from kb.cli import options, output


@click.command("serve")
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Default: 127.0.0.1.")
@click.option(
    "--port", type=click.IntRange(1, 65535), default=8000, metavar="N", help="Default: 8000."
)
def command(host: str, port: int) -> None:
    """Serve the site, and reload it as notes change.

    \b
    Example:
      kb serve --port 8080
    """
    from kb.site.mkdocs import serving

    serving.serve(options.open_settings(), host, port, output.remark)
