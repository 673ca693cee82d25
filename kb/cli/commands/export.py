import click

from kb.cli import options, output


@click.command("export")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False))
@options.json_option
def command(folder: str, as_json: bool) -> None:
    """Write the site as plain Markdown that needs no plugin.

    DIR must be new, empty or made by an earlier export.

    \b
    Example:
      kb export exported
    """
    from pathlib import Path

    from kb.names import counted
    from kb.site import export

    catalog = options.open_catalog()
    export.write(catalog, Path(folder))
    count = len(catalog.published().notes)
    if as_json:
        output.as_json({"out": folder, "notes": count})
    output.remark(f"exported {counted(count, 'note')} to {folder}")
