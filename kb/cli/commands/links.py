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
    from kb.graph.edges import incoming, outgoing

    workspace = options.open_base().workspace
    note = workspace.references.note(reference)
    found = {"outgoing": outgoing(workspace, note), "incoming": incoming(workspace, note)}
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
