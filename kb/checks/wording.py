"""A trigger in words for people, and names as a trigger's regular expression."""

from collections.abc import Mapping, Sequence
from typing import Any

from kb.parse.records import StoredTrigger

_CONDITIONS = {
    "regex": "a changed line matches {}",
    "pattern": "changed code matches {}",
    "error": "an error matches {}",
    "command": "a shell command matches {}",
}


def any_of(names: Sequence[str]) -> str:
    """A regular expression for a line that has one of these identifiers as a whole word."""
    return rf"\b({'|'.join(names)})\b" if names[1:] else rf"\b{names[0]}\b"


def in_words(written: Mapping[str, Any], quote: str = "`") -> str:
    """As in "when a changed line matches `x`, in `src/**`". Any mapping will do, faulty or not.

    What the writer typed stands between two `quote`s, and is not escaped.
    """
    trigger = StoredTrigger(dict(written), 0)

    def quoted(values: list[str]) -> str:
        return " or ".join(f"{quote}{' '.join(value.split(chr(10)))}{quote}" for value in values)

    paths = trigger.wanted_paths
    excepted = [path[1:] for path in trigger.listed("paths") if path.startswith("!")]
    excepted += trigger.listed("except")
    said = [
        phrase.format(quoted(trigger.listed(key)))
        for key, phrase in _CONDITIONS.items()
        if key in trigger.fields
    ]
    if said:
        text = "when " + " and ".join(said) + (f", in {quoted(paths)}" if paths else "")
    elif "paths" in trigger.fields:
        text = f"when {quoted(paths) or 'any file'} is changed or read"
    else:
        return f"never in {quoted(excepted)}" if excepted else "never, as kb cannot read it"
    return text + (f", except in {quoted(excepted)}" if excepted else "")
