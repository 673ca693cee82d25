"""kb's hooks in an agent's hook file, among the user's own."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from kb.agent.adapters.adapter import Adapter
from kb.agent.adapters.payload import Payload
from kb.agent.setup.json_file import JsonFile, Route
from kb.errors import KbError

# Every command that a version of kb has installed. One that a user has wrapped is the user's.
_COMMAND = re.compile(r"kb (?:--root .+ )?agent hook(?: --for \w+)?(?:; exit 0)?")


class OwnHook(NamedTuple):
    event: str
    matcher: str
    command: str
    route: Route


def own_hooks(document: JsonFile) -> Iterator[OwnHook]:
    for event, listed in document.table("hooks").items():
        for index, item in enumerate(listed if isinstance(listed, list) else ()):
            entry, route = Payload(item), ("hooks", event, index)
            group = entry.items("hooks")
            for position, hook in enumerate(group or [item]):
                if _COMMAND.fullmatch(command := Payload(hook).text("command", "bash")):
                    place = (*route, "hooks", position) if group[1:] else route
                    yield OwnHook(event, entry.text("matcher"), command, place)


def with_hooks(
    file: Path, text: str, adapter: Adapter, matchers: Mapping[str, str], command: str
) -> str:
    """`text` with kb's hook on just these events. A hook that is already right is left alone."""
    document, hook = JsonFile(file, text), adapter.hook(command)
    line = Payload(hook).text("command", "bash")
    missing = dict(matchers)
    stale = []
    for own in own_hooks(document):
        if (own.matcher, own.command) == (missing.get(own.event), line):
            del missing[own.event]
        else:
            stale.append(own.route)
    if not adapter.is_grouped and "version" not in document.data:
        document.add(["version"], 1)
    for event, matcher in missing.items():
        if not isinstance(document.table("hooks").get(event, []), list):
            raise KbError(f'{file}: "{event}" must be a list of hooks. Nothing was changed.')
        entry = {"hooks": [hook]} if adapter.is_grouped else hook
        document.add(["hooks", event], [({"matcher": matcher} if matcher else {}) | entry])
    for route in reversed(stale):
        document.remove(route)
    return document.text


def without_hooks(file: Path, text: str) -> str:
    """`text` without kb's hooks. It is empty if nothing else was in it."""
    if "agent hook" not in text:  # the file need not even be valid
        return text
    document = JsonFile(file, text)
    while own := next(own_hooks(document), None):
        document.remove(own.route)
    return document.remainder
