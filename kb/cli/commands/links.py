import click

from kb.cli import options, output


@click.command("links")
@options.reference_argument
@options.json_option
def command(reference: str, as_json: bool) -> None:
    """Show what a note links to and cites, and its backlinks.

    \b
    Example:
      kb links retry-storm
    """
    base = options.open_base()
    found = base.graph.links(base.get(reference))
    if as_json:
        output.as_json(found)
        return
    for direction, listed in found.items():
        output.lines([output.styled(f"{direction} ({len(listed)})", bold=True)])
        output.lines(
            f"  {output.styled(edge.kind.ljust(10), 'cyan')} "
            f"{output.styled(edge.target if direction == 'outgoing' else edge.source)}  "
            f"{output.styled(f'{edge.path}:{edge.line}', dim=True)}"
            for edge in listed
        )
