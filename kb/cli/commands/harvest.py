import click

from kb.cli import options, output
from kb.text.names import counted


@click.command("harvest")
@click.option("--since-rev", metavar="REV", help="Look only at the commits after REV.")
@options.limit_option("entries", 50)
@options.dry_run_option
@options.json_option
def command(since_rev: str | None, limit: int, dry_run: bool, as_json: bool) -> None:
    """Write journal entries from commits that explain a fix.

    Takes the commits whose message gives a cause, a trap or a reason, and whose lines are still in
    the code. Commits that a note already covers are skipped. The entries are unreviewed until
    kb accept.

    \b
    Example:
      kb harvest --dry-run
    """
    from kb.write.harvest import harvest

    done = harvest(options.open_base().workspace, since_rev, limit, dry_run=dry_run)
    if as_json:
        output.as_json(done.entries)
    else:
        paths = [entry.path for entry in done.entries]
        is_one_file = len(set(paths)) < len(paths)
        output.lines(
            output.safe(f"{entry.path}  {entry.id}" if is_one_file else entry.path)
            for entry in done.entries
        )
    for remark in done.remarks:
        output.remark(remark)
    if not done.entries:
        output.remark(
            "nothing to harvest: no commit without a note explains a cause or a reason for lines "
            "that are still in the code"
        )
        return
    verb = "would write" if dry_run else "wrote"
    more = f". There {'is' if done.more == 1 else 'are'} {done.more} more: --limit 0 takes all"
    output.remark(
        f"{verb} {counted(len(done.entries), 'entry', 'entries')}{more * bool(done.more)}"
    )
    if not dry_run:
        output.remark("they are unreviewed: read each, then kb accept it or delete it")
