"""Renaming or moving a note.

The other notes are rewritten first and the note itself moves last, so running an interrupted
move again finds the rest of the work. A marker file covers the moment when both names exist.
Until the note has moved, its new name may mean another note, so links first get a longer name.
"""

import os
import posixpath
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from kb.errors import KbError
from kb.lint import baseline, rules
from kb.model import Note
from kb.resolve.workspace import Workspace
from kb.settings import Settings
from kb.store import discovery
from kb.system import files
from kb.text.lines import Lines, decode, digest_of
from kb.text.names import folder_of, is_legal_on_windows, is_markdown, name_of, nfc, stem_of
from kb.write.create.compose import scalar
from kb.write.documents import overlay
from kb.write.refactor.edits import Change, Edit
from kb.write.refactor.relink import UNLINKABLE, Relinker
from kb.write.setup import settings_file


class Move(NamedTuple):
    old: str
    new: str
    own: Change | None  # None where only the marker is left to clear
    others: list[Change]
    remarks: list[str]
    interim: dict[str, bytes]  # what some of `others` hold until the note has moved


def _marker(settings: Settings, new: str) -> Path:
    return (settings.root / new).with_name(f".kb-move-{digest_of(name_of(new).encode())}")


def _destination(settings: Settings, old: str, given: str) -> str:
    """A bare name stays in the note's folder. A path starts at the root."""
    given = given.replace("\\", "/")
    if os.path.isabs(given):
        given = "./" + os.path.relpath(given, settings.root).replace(os.sep, "/")
    if given.endswith("/") or (settings.root / given).is_dir():
        given = posixpath.join(given, name_of(old))
    elif "/" not in given:
        given = posixpath.join(folder_of(old), given)
    return posixpath.normpath(given if is_markdown(given) else given + ".md")


def _interrupted(workspace: Workspace, given: str) -> tuple[str, str] | None:
    """The two paths of a move to `given` that stopped after the new file was written."""
    for new in workspace.store.files:
        if stem_of(new) == stem_of(given) or new.startswith(given.rstrip("/") + "/"):
            if marked := files.current(_marker(workspace.settings, new)):
                old, _, digest = marked.decode(errors="replace").rpartition("\n")
                is_ours = digest == workspace.store.digest(new) or old not in workspace.store.files
                if is_ours and _destination(workspace.settings, old, given) == new:
                    return old, new
    return None


def plan(workspace: Workspace, reference: str, given: str) -> Move:
    settings = workspace.settings
    resumed = _interrupted(workspace, given)
    if resumed and resumed[0] not in workspace.store.files:
        return Move(*resumed, None, [], [], {})
    before = workspace.changed({resumed[1]: None}) if resumed else workspace
    note = before.references.note(reference)
    if before.store.part(note):
        raise KbError(
            f"{note.id} is an entry inside {note.path}, not a file. "
            f"Give each entry a file with kb import {note.path}."
        )
    old, new = note.path, _destination(settings, note.path, given)
    _check_destination(settings, old, new, may_exist=resumed == (old, new))

    id_edit = _id_edit(before, note, new)
    moved = Change.of(before, old, id_edit).document(settings, new)
    if len(moved.heads) != len(before.store.notes_in(old)):
        raise KbError(f"{old} would not have the same entries as {new}. See the journals setting.")
    after = before.changed(overlay([moved], [old]))

    def counterpart(other: Note) -> Note:
        return after.store.notes_in(new if other.path == old else other.path)[
            before.store.part(other)
        ]

    relinker = Relinker(before, after, counterpart)
    found = {path: relinker.of_file(path) for path in before.store.files}
    own = Change.of(before, old, found.pop(old) + id_edit)
    careful = [Change.of(before, path, edits) for path, edits in found.items() if edits]
    remarks, relinker.is_careful = relinker.remarks.copy(), False
    others = [Change.of(before, change.path, relinker.of_file(change.path)) for change in careful]
    interim = {a.path: a.after for a, b in zip(careful, others, strict=True) if a != b}
    documents = [own.document(settings, new), *(change.document(settings) for change in others)]
    final = before.changed(overlay(documents, [old]))
    renamed = {change.path: change.path for change in others} | {old: new}
    _verify(before, final, renamed)
    return Move(old, new, own, others + _baseline(before, final, renamed), remarks, interim)


def _check_destination(settings: Settings, old: str, new: str, *, may_exist: bool) -> None:
    source, target = settings.root / old, settings.root / new
    if new == old:
        raise KbError(f"{old} already has that name.")
    if not Path(os.path.realpath(target.parent)).is_relative_to(settings.root):
        raise KbError(f"{new} is outside the knowledge base.")
    if not all(map(is_legal_on_windows, new.split("/"))) or UNLINKABLE.search(stem_of(new)):
        raise KbError(
            f'"{new}" is not a name that links and every system can use. '
            'Leave out [ ] # | ` < > : " ? * and device names such as CON.'
        )
    if source.is_symlink():
        raise KbError(f"{old} is a symlink. Move the file that it leads to.")
    if os.path.lexists(target) and not may_exist and not _is_one_file(source, target):
        raise KbError(f"{new} already exists. kb never overwrites a note, so choose another name.")
    if old not in settings.sources and not discovery.is_source(settings, new):
        raise KbError(f"{new} is not among the sources, so kb would lose it. Change them first.")


def _is_one_file(source: Path, target: Path) -> bool:
    """Two spellings of one name, on a file system that ignores letter case."""
    return (
        target.exists() and target.name not in os.listdir(target.parent) and source.samefile(target)
    )


def _id_edit(workspace: Workspace, note: Note, new: str) -> list[Edit]:
    """A declared id follows the file name only where it was the file name."""
    head, stem = workspace.store.head(note), nfc(stem_of(new))
    if head.id != nfc(stem_of(note.path)) or head.id == stem:
        return []
    if stem in workspace.store.ids.declared.values():
        raise KbError(f'another note has the id "{stem}". Choose another name.')
    lines = Lines("\n".join(workspace.texts.lines(note.path)))
    line = lines.all[head.id_line - 1]
    column = line.find(head.id, min(line.find(mark) % (len(line) + 1) for mark in ":="))
    if column < 0:
        raise KbError(f"{note.path}:{head.id_line}: put the id on the line of its key, then retry.")
    start = lines.starts[head.id_line - 1] + column
    spelled = {'"': stem, "'": stem.replace("'", "''")}.get(line[column - 1], scalar(stem))
    return [Edit(start, start + len(head.id), spelled)]


def _verify(before: Workspace, after: Workspace, renamed: dict[str, str]) -> None:
    """Read the rewritten notes again, and refuse unless every link leads where it did."""

    def meanings(workspace: Workspace, path: str, moves: dict[str, str]) -> list[object]:
        targets = [
            target
            for note in workspace.store.notes_in(path)
            for _, target in workspace.resolver.targets(note)
        ]
        paths = [t.note.path if t.note else t.file for t in targets]
        return [path and moves.get(path, path) for path in paths]

    earlier, later = before.store.problems(), after.store.problems()
    for old, new in renamed.items():
        was, now = meanings(before, old, renamed), meanings(after, new, {})
        same = len(was) == len(now) and all(a in (None, b) for a, b in zip(was, now, strict=True))
        if not same or len(later.get(new, ())) > len(earlier.get(old, ())):
            raise KbError(
                f"the links in {old} cannot be written with that name, so nothing was changed. "
                "Choose a name without commas or quotes."
            )


def _baseline(before: Workspace, after: Workspace, renamed: dict[str, str]) -> list[Change]:
    """Accepted findings stay accepted, though their file or the text of their link changes."""
    settings = before.settings
    accepted = baseline.load(settings)
    if not accepted:
        return []
    paths = set(renamed.values())
    now = {(f.path, f.rule, f.line, f.column): f for f in rules.links(after) if f.path in paths}
    keys = {}
    for finding in rules.links(before):
        place = renamed.get(finding.path), finding.rule, finding.line
        if same_line := sorted(key for key in now if key[:3] == place):
            keys[baseline.key_of(finding)] = baseline.key_of(now.pop(same_line[0]))
    updated: Counter[baseline.Key] = Counter()
    for key, count in accepted.items():
        updated[keys.get(key, key._replace(path=renamed.get(key.path, key.path)))] += count
    if updated == accepted:
        return []
    saved = (settings.root / settings.baseline).read_bytes()
    text = baseline.as_text(updated).replace("\n", files.line_end_of(saved.decode()))
    return [Change(settings.baseline, saved, text.encode())]


def carry_out(move: Move, settings: Settings) -> None:
    source, target = settings.root / move.old, settings.root / move.new
    marker = _marker(settings, move.new)
    for change in move.others:
        replace(change, after=move.interim.get(change.path, change.after)).write(settings)
    if move.own and _is_one_file(source, target):
        move.own.write(settings)
        source.rename(target)
    elif move.own:
        left = files.current(marker)
        if left and target.exists() and left.decode().endswith(digest_of(target.read_bytes())):
            target.unlink()  # kb's own copy from the interrupted run; the original is still here
        files.replace(marker, left, f"{move.old}\n{digest_of(move.own.after)}".encode())
        if not files.create(target, move.own.after, like=source):
            marker.unlink()
            raise KbError(f"{move.new} appeared while kb was working. {move.old} was not moved.")
        if decode(source.read_bytes()) != decode(move.own.before):
            raise KbError(f"{move.old} changed while kb was working. Run the command again.")
        source.unlink()
    settings_file.rename(settings, move.old, move.new)
    for change in move.others:
        if change.path in move.interim:
            replace(change, before=move.interim[change.path]).write(settings)
    marker.unlink(missing_ok=True)
