"""The secrets in a note, less those that its author lets through with `kb-ignore secret`."""

from kb.errors import UnreadableError
from kb.text import secrets


def find(text: str) -> list[secrets.Secret]:
    found = secrets.find(text)
    if not found or "kb-ignore" not in text.lower():
        return found
    from kb.parse import body, silences  # the parser is slow to import, and seldom needed here

    try:
        read = body.Body(text)
    except UnreadableError:
        return found
    allowed = silences.lines_with_allowed_secrets(read)
    return [s for s in found if allowed.isdisjoint((0, read.lines.position(s.start)[0]))]


def masked(text: str) -> str:
    return secrets.masked(text, find(text))
