"""The plain text that each trigger needs, by which most are ruled out before being compiled."""

from collections.abc import Iterator
from typing import NamedTuple

from kb import git
from kb.parse.records import StoredLesson, StoredTrigger


class Sieve(NamedTuple):
    """The trigger can fire only if a path holds one of `in_path`, and the text one of `in_text`.

    The text is that of its kind. An empty list rules nothing out.
    """

    slug: str  # of its lesson
    number: int  # its index among that lesson's triggers
    in_path: list[str]
    in_text: list[str]  # in folded letter case


def sieves_of(lesson: StoredLesson) -> Iterator[tuple[str, Sieve]]:
    """Each trigger that can fire or is faulty, with its kind.

    One that looks at the lines of generated files is listed as `generated` too.
    """
    for number, trigger in enumerate(lesson.triggers):
        if trigger.kind:
            sieve = Sieve(lesson.slug, number, *_literals(trigger))
            yield trigger.kind, sieve
            if trigger.kind in ("regex", "pattern"):
                if any(map(git.is_generated, trigger.listed("paths"))):
                    yield "generated", sieve


def _literals(trigger: StoredTrigger) -> tuple[list[str], list[str]]:
    from kb.text import literals

    if trigger.fault:
        return [], []
    in_path = list(map(literals.in_path_pattern, trigger.wanted_paths))
    source = trigger.fields[trigger.kind]
    if trigger.kind == "paths" or not isinstance(source, str):
        return in_path, []
    read = literals.in_code_pattern if trigger.kind == "pattern" else literals.in_expression
    return in_path, read(source)
