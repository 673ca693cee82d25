"""Score recall on any repository's history: python -m benchmarks.replay REPOSITORY NOTES"""

import os
import statistics
import tempfile
from itertools import islice
from pathlib import Path

import click

import kb
from benchmarks import replay_cases
from benchmarks.replay_cases import Case, Clone

_KINDS = {
    "undo": replay_cases.undone,
    "follow-up": replay_cases.followed_up,
    "ordinary": replay_cases.ordinary,
}


@click.command()
@click.argument("repository")
@click.argument("notes")
@click.option("--rev", default="HEAD", help="The last commit of the history.")
@click.option("--most", default=40, help="Cases of each kind, newest first.")
@click.option("--verbose", is_flag=True, help="Print each case with its lessons, for judging.")
def main(repository: str, notes: str, rev: str, most: int, verbose: bool) -> None:
    """NOTES is the folder or file of notes inside REPOSITORY, which is cloned and not changed."""
    click.echo("| Kind | Cases | Right note first | In the first three | Notes shown, mean |")
    click.echo("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["KB_CACHE_DIR"] = str(Path(folder, "cache"))
        clone = Clone(repository, notes, rev, Path(folder, "clone"))
        for kind, cases in _KINDS.items():
            candidates = 3 if kind == "follow-up" else None  # which measures the order alone
            marks = [
                _marks(clone, case, candidates, verbose) for case in islice(cases(clone), most)
            ]
            found = [sum(any(own[:top]) for own in marks) for top in (1, 3)]
            first, three = ("", "") if kind == "ordinary" else found
            mean = statistics.fmean([len(own) for own in marks] or [0])
            click.echo(f"| {kind} | {len(marks)} | {first} | {three} | {mean:.2f} |")


def _marks(clone: Clone, case: Case, candidates: int | None, verbose: bool) -> list[bool]:
    """For each note that recall shows, whether it is a right one."""
    lessons = kb.KnowledgeBase.open(clone.root).recall(diff=True, candidates=candidates).lessons
    if verbose:
        click.echo(clone.git("log", "-1", "--format=%h %s", case.commit).strip(), err=True)
        for lesson in lessons:
            click.echo(f"    {lesson.headline} [{'; '.join(lesson.reasons)}]", err=True)
    by_note = {lesson.sources[0].id: lesson.sources for lesson in lessons}
    return [any(source.id in case.right for source in sources) for sources in by_note.values()]


if __name__ == "__main__":
    main()
