import click

from kb.cli import options, output


@click.command("build")
@click.option(
    "--out", type=click.Path(file_okay=False), metavar="DIR", help="Default: site/ in the root."
)
@options.json_option
def command(out: str | None, as_json: bool) -> None:
    """Publish the notes as a searchable MkDocs site.

    DIR must be new, empty or made by an earlier build. Files that you
    added to it or changed stay.

    \b
    Example:
      kb build --out public
    """
    from pathlib import Path

    from kb.site.mkdocs import engine
    from kb.site.output_folder import staged
    from kb.site.privacy.published import published, summary
    from kb.text.names import counted

    workspace = options.open_base().workspace
    folder = Path(out) if out else workspace.settings.root / "site"
    public = published(workspace)
    with staged(workspace, folder, "build") as empty:
        advice = engine.build(public, empty)
    if advice:
        output.remark(advice)
    count = len(public.workspace.store)
    if public.withheld:
        output.remark(summary(public.withheld))
    if as_json:
        output.as_json({"out": str(folder), "notes": count})
    output.remark(f"published {counted(count, 'note')} to {folder}")
