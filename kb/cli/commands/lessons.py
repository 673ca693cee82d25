from __future__ import annotations

from typing import TYPE_CHECKING

import click

from kb.cli import options, output, values

if TYPE_CHECKING:
    from kb.model import Lesson


@click.command("lessons")
@click.argument("query", nargs=-1, type=values.QUESTION)
@options.limit_option("lessons", otherwise="10 on a terminal, else all")
@click.option(
    "--since", metavar="WHEN", help="Only lessons since a date, or within a span such as 7d."
)
@click.option(
    "--recurring", is_flag=True, help="Show the problems that came back, and the files blamed."
)
@options.json_option
def command(
    query: tuple[str, ...], limit: int | None, since: str | None, recurring: bool, as_json: bool
) -> None:
    """Show lessons and dead ends, best first.

    \b
    Example:
      kb lessons "dead code"
    """
    import sys

    from kb.lessons.recurring import as_lessons
    from kb.resolve.selection import first_day

    base, typed = options.open_base(), " ".join(query)
    first = None if since is None else first_day(since, base.workspace.settings.date_order)
    found = (
        as_lessons(base.workspace, typed, first) if recurring else base.lessons(typed, since=first)
    )
    shown = found[: 10 if limit is None and not as_json and sys.stdout.isatty() else limit]
    if as_json:
        output.as_json(shown)
        return
    for lesson in shown:
        output.lines(_lines(lesson))
    if len(shown) < len(found):
        output.remark(f"{len(found) - len(shown)} more; raise --limit to see them")
    elif not found:
        output.remark("nothing found")


def _lines(lesson: Lesson) -> list[str]:
    import textwrap

    marks = [lesson.kind] * (lesson.kind != "lesson") + ["retired"] * lesson.retired
    marks += ["unreviewed"] * (not lesson.reviewed)
    mark = output.styled(f" ({', '.join(marks)})", "yellow") if marks else ""
    sources = ", ".join(f"{source.path}:{source.line}" for source in lesson.sources[:5])
    return [
        output.styled(lesson.title, bold=True) + mark,
        textwrap.indent(output.safe(lesson.text), "  "),
        output.styled(f"  {sources}  {lesson.id}".rstrip(), dim=True),
        "",
    ]
