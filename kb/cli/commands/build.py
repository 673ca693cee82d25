import click

from kb.cli import options, output


@click.command("build")
@click.option(
    "--out", type=click.Path(file_okay=False), metavar="DIR", help="Default: site/ in the root."
)
@options.json_option
def command(out: str | None, as_json: bool) -> None:
    """Publish the notes as a searchable MkDocs site.

    DIR must be new, empty or made by an earlier build.

    \b
    Example:
      kb build --out public
    """
    from pathlib import Path

    from kb.names import counted
    from kb.site import engine

    catalog = options.open_catalog()
    folder = Path(out) if out else catalog.settings.root / "site"
    engine.build(catalog, folder)
    count = len(catalog.published().notes)
    if as_json:
        output.as_json({"out": str(folder), "notes": count})
    output.remark(f"published {counted(count, 'note')} to {folder}")
