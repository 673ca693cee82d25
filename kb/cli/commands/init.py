from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from kb.cli import options, output
from kb.errors import KbError

if TYPE_CHECKING:
    from kb.settings import Settings
    from kb.write.setup.init import Initialised

_MOST_LEFT_SHOWN = 10


@click.command("init")
@click.option("--ci", type=click.Choice(["github", "gitlab"]), help="Also write a CI workflow.")
@click.option("--install-url", metavar="URL", help="Where that workflow installs kb from.")
@options.json_option
def command(ci: str | None, install_url: str | None, as_json: bool) -> None:
    """Write the settings, and find existing notes.

    Files that exist are left alone, so it is safe to run again.

    \b
    Example:
      kb init
    """
    import os

    from kb.system import files
    from kb.write.setup import ci as workflows
    from kb.write.setup import init

    if bool(ci) != bool(install_url):
        raise KbError(
            "--ci and --install-url go together: kb is not on PyPI, so the workflow needs the URL "
            "of your copy, such as --install-url git+https://HOST/TEAM/kb.git."
        )
    if root := options.given_root():
        os.makedirs(os.path.expanduser(root), exist_ok=True)
    settings = options.open_settings()
    workflow = workflows.plan(settings, ci, install_url) if ci and install_url else None
    done = init.run(settings)
    remarks = list(_advice(done, settings))
    if workflow and workflows.write(workflow, settings):
        done.created.append(files.relative(settings.top / workflow.path, settings.root))
        remarks += workflow.remarks
    elif workflow:
        remarks.append(f"{workflow.path} exists and was left alone")
    if as_json:
        taken = [one._asdict() for one in done.taken]
        left = [
            {"path": path, "files": count, "lessons": lessons, "reason": verdict.value}
            for path, count, lessons, verdict in done.left
        ]
        output.as_json(
            {"created": done.created, "sources": done.sources, "taken": taken, "left": left}
        )
    else:
        output.lines(map(output.styled, _report(done)))
    for remark in remarks:
        output.remark(remark)


def _report(done: Initialised) -> Iterator[str]:
    from kb.text.names import counted

    yield from (f"created {path}" for path in done.created)
    yield f"sources: {', '.join(done.sources)}"
    for path, notes, lessons in done.taken:
        yield f"took {path}: {counted(notes, 'note')}, {counted(lessons, 'lesson')}"
    for path, files, lessons, verdict in done.left[:_MOST_LEFT_SHOWN]:
        counts = f"{counted(files, 'file')}, {counted(lessons, 'lesson')}"
        yield f"left {path}: {counts} ({verdict.value})"
    if more := done.left[_MOST_LEFT_SHOWN:]:
        yield f"left {counted(len(more), 'more place')}, which --json lists"


def _advice(done: Initialised, before: Settings) -> Iterator[str]:
    from kb.write.setup.survey import FileKind

    for left in done.left:
        if left.verdict in (FileKind.NOTE, FileKind.RULES):
            yield f"{left.path} looks like {left.verdict.value} but is not among the sources"
    if done.left:
        yield "to read what was left, add it to the sources in the settings"
    if done.journal_file and not before.file:
        yield f"set journal_file, so kb new-entry adds to {done.journal_file}"
    elif done.journal_file and not before.journal_file:
        yield f'to have kb new-entry add to your journal, set journal_file = "{done.journal_file}"'
    if not done.taken and before.git_top:
        yield "found no notes. kb harvest writes entries from the commits that explain a fix"
    elif not done.taken:
        yield "found no notes. Write one with kb new-entry (in a git repository, try kb harvest)"
