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

    from kb.site.export import export
    from kb.text.names import counted

    workspace = options.open_workspace()
    export.write(workspace, Path(folder))
    count = len(workspace.published().store)
    if as_json:
        output.as_json({"out": folder, "notes": count})
    output.remark(f"exported {counted(count, 'note')} to {folder}")
