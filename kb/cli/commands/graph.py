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
    output.text(options.open_base().graph.export("json" if as_json else form))
