import click

from kb.cli import options, output


@click.command("todo")
@options.json_option
def command(as_json: bool) -> None:
    """Gather open work from the notes, newest first.

    \b
    Example:
      kb todo
    """
    from itertools import groupby

    from kb.lessons.todo import open_work

    workspace = options.open_workspace()
    tasks = list(open_work(workspace))
    if as_json:
        output.as_json(tasks)
        return
    for note_id, own in groupby(tasks, key=lambda task: task.id):
        output.lines([output.styled(workspace.store[note_id].title, bold=True)])
        output.lines(
            f"  - {output.styled(t.text)}  {output.styled(f'{t.path}:{t.line}', dim=True)}"
            for t in own
        )
    if not tasks:
        output.remark("no open work")
