"""The two questions that `new-entry` asks at a terminal."""

import textwrap
from contextlib import suppress

from kb.cli import output
from kb.errors import KbError
from kb.resolve.workspace import Workspace
from kb.write.create import when
from kb.write.create.offers import Offer, TriggerKeys

_TAKE_IT = "+"


def lesson(offer: Offer) -> str:
    lines = [output.styled("What did you learn?", bold=True) + " (Enter skips)"]
    if offer.explanation:
        said = textwrap.fill(
            output.safe(offer.explanation), 88, initial_indent="    ", subsequent_indent="    "
        )
        lines += [f"  The commit says this. {_TAKE_IT} takes it, and the up arrow edits it.", said]
    output.lines(lines)
    answer = _answer(offer.explanation)
    return offer.explanation if answer == _TAKE_IT else answer


def trigger(workspace: Workspace, offer: Offer) -> TriggerKeys:
    """Asks again after an answer that cannot run."""
    choices = enumerate((*offer.paths, *offer.names), 1)
    output.lines(
        [
            "",
            output.styled("When does it apply?", bold=True) + " (Enter skips)",
            *(output.safe(f"  {number}  {choice}") for number, choice in choices),
            "  Give numbers, paths or code, or else error: TEXT or command: TEXT.",
        ]
    )
    while True:
        found = offer.trigger(_answer(), workspace.repository.has_file)
        try:
            when.trigger_of(workspace, found)
            return found
        except KbError as error:
            output.remark(str(error))


def _answer(start: str = "") -> str:
    """One line. `start` is put into the history of the line editor, where there is one."""
    with suppress(ImportError):
        import readline

        readline.clear_history()
        if start:
            readline.add_history(start)
    try:
        return input("> ").strip()
    except EOFError:
        output.lines([""])
        return ""
