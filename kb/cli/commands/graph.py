import click

from kb.cli import options, output


@click.command("graph")
@click.option(
    "--format",
    "form",
    type=click.Choice(["json", "dot", "mermaid", "graphml"]),
    default="json",
    help="Default: json.",
)
@options.json_option
def command(form: str, as_json: bool) -> None:
    """Print the graph of notes, links and evidence.

    \b
    Example:
      kb graph --format mermaid
    """
    from kb.graph import formats, network

    whole = network.build(options.open_base().workspace)
    output.text(formats.FORMATS["json" if as_json else form](whole))
