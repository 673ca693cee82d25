"""kb's hooks in an agent's hook file, among the user's own.

A hook is kb's if its command is exactly one that a release of kb writes. A command that a user
has wrapped or chained is the user's. In kb's own hook, kb changes only values that it wrote, and
it removes the hook only if the user has added nothing to it.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from kb.agent.adapters.adapter import Adapter, Json
from kb.agent.adapters.payload import Payload
from kb.agent.setup.json_file import JsonFile, Route
from kb.errors import KbError, warn

# A folder inside the repository as `shlex.quote` writes it. Version 0.1 put a variable before it.
_ROOT = r"""(?:"\$CLAUDE_PROJECT_DIR"/)?(?!'?\.{0,2}[/ ])(?:[\w@%+=:,./-]+|'(?:'"'"'|[^'])*+')"""
_COMMAND = re.compile(rf"kb (?:--root {_ROOT} )?agent hook(?: --for \w+)?(?: --user)?(?:; exit 0)?")


class OwnHook(NamedTuple):
    """`entry` is the item of the event's list: a group of hooks, or else the hook itself."""

    event: str
    entry: Json
    hook: Json
    entry_route: Route
    route: Route

    @property
    def matcher(self) -> str:
        return Payload(self.entry).text("matcher")

    @property
    def command(self) -> str:
        return Payload(self.hook).text("command", "bash")

    @property
    def is_alone(self) -> bool:
        return not Payload(self.entry).items("hooks")[1:]

    def has_kbs_matcher(self, adapter: Adapter) -> bool:
        current = adapter.matchers.get(self.event, "")
        return self.matcher in (current, *adapter.former_matchers.get(self.event, ()))

    def has_options(self, adapter: Adapter) -> bool:
        """Whether removing the hook would lose something that the user wrote."""
        written = adapter.hook("")
        for key, value in self.hook.items():
            if key != "matcher" and value != written.get(key) and not _is_kbs_command(value):
                return True
        has_group_options = self.entry is not self.hook and self.entry.keys() - {"matcher", "hooks"}
        return self.is_alone and bool(has_group_options or not self.has_kbs_matcher(adapter))


def own_hooks(document: JsonFile) -> Iterator[OwnHook]:
    for event, listed in document.table("hooks").items():
        for index, entry in enumerate(listed if isinstance(listed, list) else ()):
            group, route = Payload(entry).items("hooks"), ("hooks", event, index)
            for position, hook in enumerate(group or [entry]):
                command = hook.get("command", hook.get("bash")) if isinstance(hook, dict) else None
                if isinstance(hook, dict) and _is_kbs_command(command):
                    place = (*route, "hooks", position) if group else route
                    yield OwnHook(event, entry, hook, route, place)


def has_hooks(file: Path, text: str) -> bool:
    """A file that never names kb's command is not parsed, so it need not be valid."""
    return "agent hook" in text and any(own_hooks(JsonFile(file, text)))


def with_hooks(
    file: Path, text: str, adapter: Adapter, matchers: Mapping[str, str], command: str
) -> str:
    """`text` with kb's hook on these events, and on no others unless the user has changed it."""
    document, hook = JsonFile(file, text), adapter.hook(command)
    to_add = dict.fromkeys(matchers, hook)
    surplus: list[OwnHook] = []
    moved: list[OwnHook] = []
    for own in list(own_hooks(document)):
        commands = {key: hook[key] for key in hook if _is_kbs_command(own.hook.get(key))}
        for key, line in commands.items():
            document.replace([*own.route, key], line)
        if own.event not in to_add or any(other.event == own.event for other in moved):
            surplus.append(own)
        elif own.matcher == matchers[own.event] or not own.has_kbs_matcher(adapter):
            del to_add[own.event]
        elif own.is_alone and own.matcher:
            document.replace([*own.entry_route, "matcher"], matchers[own.event])
            del to_add[own.event]
        else:  # the old matcher must go on serving the user's hooks in that group
            to_add[own.event] = own.hook | commands
            moved.append(own)
    if not adapter.is_grouped and "version" not in document.data:
        document.add(["version"], 1)
    for event, added in to_add.items():
        if not isinstance(document.table("hooks").get(event, []), list):
            raise KbError(f'{file}: "{event}" must be a list of hooks. Nothing was changed.')
        entry = {"hooks": [added]} if adapter.is_grouped else added
        matcher = {"matcher": matchers[event]} if matchers[event] else {}
        document.add(["hooks", event], [matcher | entry])
    _remove(document, moved + _without_options(file, adapter, surplus))
    return document.text


def without_hooks(file: Path, text: str, adapter: Adapter) -> str:
    """`text` without kb's hooks. It is empty if nothing else was in it."""
    if not has_hooks(file, text):
        return text
    document = JsonFile(file, text)
    _remove(document, _without_options(file, adapter, list(own_hooks(document))))
    return document.remainder


def _is_kbs_command(value: object) -> bool:
    return isinstance(value, str) and bool(_COMMAND.fullmatch(value))


def _without_options(file: Path, adapter: Adapter, hooks: list[OwnHook]) -> list[OwnHook]:
    """The hooks that can be removed. The user is told of the others."""
    if kept := [own.event for own in hooks if own.has_options(adapter)]:
        warn(
            f"{file}: kb's hook on {', '.join(kept)} stays, because it has settings that kb did "
            "not write. Remove it by hand if you no longer want it."
        )
    return [own for own in hooks if not own.has_options(adapter)]


def _remove(document: JsonFile, hooks: list[OwnHook]) -> None:
    """Later hooks go first, so that the routes of the earlier ones stay valid."""
    for route in sorted((own.route for own in hooks), key=tuple, reverse=True):
        own = next(own for own in own_hooks(document) if own.route == route)
        document.remove(own.entry_route if own.is_alone else route)
