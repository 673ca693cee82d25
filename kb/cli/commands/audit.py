import click

from kb.cli import options, output

# `kb.reports.AUDIT_KINDS`, which `kb --help` should not have to import.
KINDS = ("unreviewed", "no-lesson", "no-trigger", "noisy", "duplicate", "stale")
_SHOWN = 20


@click.command("audit")
@click.option(
    "--kind",
    type=click.Choice(KINDS, case_sensitive=False),
    metavar="KIND",
    help=f"Only one of: {', '.join(KINDS)}.",
)
@options.limit_option("items", otherwise=f"{_SHOWN}, and all as JSON")
@options.json_option
def command(kind: str | None, limit: int | None, as_json: bool) -> None:
    """List what needs a hand, most useful first.

    Each item comes with the command that settles it. Lessons about code that changes often come
    first. Exits 0 whatever it finds.

    \b
    Example:
      kb audit --kind no-trigger --limit 5
    """
    import shlex
    from collections import Counter
    from dataclasses import replace

    found = options.open_base().audit(kind)
    shown = found[: limit or (None if as_json else _SHOWN)]
    if root := options.given_root():
        start = shlex.join(["kb", "--root", root])
        shown = [
            replace(x, next=start + x.next[2:], otherwise=start + x.otherwise[2:]) for x in shown
        ]
    if as_json:
        output.as_json(shown)
        return
    for item in shown:
        place = output.styled(f"{item.path}:{item.line}", dim=True)
        other = [f"  or: {output.styled(item.otherwise)}"] * (item.otherwise != item.next)
        output.lines(
            [
                f"{output.styled(item.kind, 'yellow', bold=True)}  {place}",
                f"  {output.styled(item.message)}",
                f"  do: {output.styled(item.next, 'cyan')}",
                *other,
                "",
            ]
        )
    counts = ", ".join(f"{n} {name}" for name, n in Counter(x.kind for x in found).most_common())
    rest = "; --limit 0 shows all" * (len(shown) < len(found))
    output.remark(f"{counts}{rest}" if found else "nothing needs a hand")
