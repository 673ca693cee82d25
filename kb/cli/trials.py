"""A trigger's trial, for the terminal."""

from collections.abc import Iterator

from kb import checks
from kb.cli import output
from kb.reports import Trial
from kb.text.names import counted

_OWN_FIX = {
    True: "It fires on the lesson's own fix.",
    False: "It does not fire on the lesson's own fix: a commit that it cites or came with.",
    None: "kb knows no fix for this lesson to try it on.",
}


def in_words(trial: Trial) -> Iterator[str]:
    yield output.styled(trial.id, bold=True)
    yield from (output.safe(f"  {checks.in_words(trigger)}") for trigger in trial.triggers)
    keys = [{key.lower() for key in trigger} - {"except"} for trigger in trial.triggers]
    if any(keys) and all(own & {"error", "command"} for own in keys if own):
        yield "Commits hold no errors or commands. Try it with kb recall --error or --command."
    elif not trial.commits:
        yield "It was tried on no commit."
    else:
        last = f"the last {counted(trial.commits, 'commit')}"
        yield f"It would have fired on {trial.fired} of {last}{':' if trial.examples else '.'}"
        for one in trial.examples:
            place = output.styled(f"{one.commit[:7]} {one.path}:{one.line}", dim=True)
            yield f"  {place}  {output.safe(one.text)}".rstrip()
        yield _OWN_FIX[trial.own_fix]
