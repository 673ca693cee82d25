import click

from kb.cli import options, output


@click.command("export")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False))
@options.json_option
def command(folder: str, as_json: bool) -> None:
    """Write the site as plain Markdown that needs no plugin.

    DIR must be new, empty or made by an earlier export. Files that you
    added to it or changed stay.

    \b
    Example:
      kb export exported
    """
    from pathlib import Path

    from kb.site.export import export
    from kb.site.privacy.published import published, summary
    from kb.text.names import counted

    public = published(options.open_base().workspace)
    export.write(public, Path(folder))
    count = len(public.workspace.store)
    if public.withheld:
        output.remark(summary(public.withheld))
    if as_json:
        output.as_json({"out": folder, "notes": count})
    output.remark(f"exported {counted(count, 'note')} to {folder}")
