"""kb's own committed records in `.kb/`. Each has one fact to a line, so git can merge it."""

from kb.resolve.moves import ATTRIBUTES
from kb.settings import Settings
from kb.system import files
from kb.text.names import name_of
from kb.write.edits import Rewrite

_BY_LINES = " merge=union"


def rewrites(settings: Settings, path: str, text: str | None) -> list[Rewrite]:
    """The record with this text, or removed, and its rule for merging.

    A `.gitattributes` that holds any other kind of rule is the team's, and is left alone.
    """
    record = Rewrite.to(settings, path, text)
    rules = set(
        (files.current(settings.root / ATTRIBUTES) or b"").decode(errors="replace").splitlines()
    )
    if not all(rule.endswith(_BY_LINES) for rule in rules if rule.strip()):
        return [record]
    own = {name_of(path) + _BY_LINES}
    kept = sorted(rule for rule in (rules | own if text else rules - own) if rule.strip())
    return [record, Rewrite.to(settings, ATTRIBUTES, "".join(f"{r}\n" for r in kept) or None)]
