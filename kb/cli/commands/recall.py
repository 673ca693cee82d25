import click

from kb.cli import options, output


@click.command("recall")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(readable=False))
@click.option("--diff", is_flag=True, help="For the uncommitted changes (the default).")
@click.option("--error", metavar="TEXT", help="For this error or traceback; - reads stdin.")
@click.option(
    "--budget", type=options.COUNT, metavar="CHARS", help="Say no more than this (default: 4000)."
)
@options.json_option
def command(
    paths: tuple[str, ...], diff: bool, error: str | None, budget: int | None, as_json: bool
) -> None:
    """What should I know before I touch this?

    Gives the lessons for files or folders, for the current diff, or for an error. When nothing
    really applies it prints nothing.

    \b
    Example:
      kb recall src/client.py
    """
    from kb.lessons.recall.formats import as_text

    error = options.read_input("-") if error == "-" else error
    found = options.open_base().recall(paths, diff=diff, error=error, budget=budget)
    if as_json:
        output.as_json({"lessons": found.lessons, "omitted": found.omitted})
    else:
        output.text(as_text(found))
