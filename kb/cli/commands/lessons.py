import click

from kb.cli import options, output


@click.command("lessons")
@click.argument("query", nargs=-1)
@click.option(
    "--limit",
    type=options.COUNT,
    metavar="N",
    help="At most N (default: 10 on a terminal, else all).",
)
@click.option(
    "--recurring", is_flag=True, help="Show the files and themes that keep causing trouble."
)
@options.json_option
def command(query: tuple[str, ...], limit: int | None, recurring: bool, as_json: bool) -> None:
    """Show lessons and dead ends, best first.

    \b
    Example:
      kb lessons "dead code"
    """
    import sys
    import textwrap

    from kb.lessons.recurring import as_lessons
    from kb.text.names import counted

    base, typed = options.open_base(), " ".join(query)
    found = as_lessons(base.workspace, typed) if recurring else base.lessons(typed)
    shown = found[: 10 if limit is None and not as_json and sys.stdout.isatty() else limit]
    if as_json:
        output.as_json(shown)
        return
    for lesson in shown:
        kind = "" if lesson.kind == "lesson" else output.styled(f" ({lesson.kind})", "yellow")
        sources = ", ".join(f"{source.path}:{source.line}" for source in lesson.sources[:5])
        text = textwrap.indent(output.safe(lesson.text), "  ")
        output.lines(
            [
                output.styled(lesson.title, bold=True) + kind,
                text,
                output.styled(f"  {sources}", dim=True),
                "",
            ]
        )
    if len(shown) < len(found):
        output.remark(
            f"{counted(len(found) - len(shown), 'more', 'more')}; raise --limit to see them"
        )
    elif not found:
        output.remark("nothing found")
