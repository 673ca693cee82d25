import click

from kb.cli import options, output


@click.command("related")
@options.reference_argument
@options.limit_option("notes", 10)
@options.json_option
def command(reference: str, limit: int, as_json: bool) -> None:
    """Rank the notes that belong with a note, and say why.

    \b
    Example:
      kb related retry-storm
    """
    from kb.graph.network import all_edges
    from kb.graph.related import Relatedness

    base = options.open_base()
    found = Relatedness(base.workspace, all_edges(base.workspace)).to(base.get(reference).id, limit)
    if as_json:
        output.as_json(found)
    elif not found:
        output.remark("no other note shares a link, file, commit, issue or tag with it")
    else:
        for other in found:
            name = output.styled(f"[[{other.id}]]", dim=True)
            why = output.styled("; ".join(other.reasons))
            output.lines(
                [
                    f"{other.score:5.2f}  {output.styled(other.title, bold=True)}  {name}",
                    f"       {why}",
                ]
            )
