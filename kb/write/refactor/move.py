"""Planning to rename or move a note or a folder. Planning reads files and never writes one."""

import os
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from kb import git
from kb.errors import KbError
from kb.parse.front_matter import ID_KEYS, canonical_key
from kb.resolve import moves
from kb.resolve.file_fates import History
from kb.resolve.repository import Repository
from kb.resolve.workspace import Workspace
from kb.settings import Settings
from kb.system import files
from kb.text.names import folder_of, nfc, stem_of
from kb.write import ledgers, private
from kb.write.edits import Edit, Rewrite
from kb.write.keys import Keys
from kb.write.refactor import accepted, move_target
from kb.write.refactor.relink import Relinker
from kb.write.setup import settings_file
from kb.write.transaction import Rename


class Move(NamedTuple):
    """First `rewrites` are written, each at its old path. Then `rename` is made."""

    rename: Rename
    rewrites: list[Rewrite]  # notes, the baseline, the settings and the record of former ids
    remarks: list[str]


class _MovedRepository(Repository):
    """The repository as it will be after a rename."""

    def __init__(self, before: Repository, rename: Rename) -> None:
        super().__init__(before.settings)
        self._before = before
        self._there = Rename(*map(before.from_root, rename))
        self._back = Rename(self._there.path, self._there.old)

    def _origin(self, path: str) -> str | None:
        origin = self._back.applied_to(path)
        return origin if self._there.applied_to(origin) == path else None

    @cached_property
    def files(self) -> list[str]:
        return [self._there.applied_to(path) for path in self._before.files]

    def has_file(self, path: str) -> bool:
        origin = self._origin(path)
        return origin is not None and self._before.has_file(origin)

    def on_disk(self, path: str) -> str | None:
        origin = self._origin(path)
        found = origin and self._before.on_disk(origin)
        return found and self._there.applied_to(found)


def plan(before: Workspace, reference: str, given: str) -> Move:
    """`reference` names a note or a folder. `before` may hold unsaved texts."""
    rename = move_target.asked(before, reference, given)
    move_target.check(before.settings, rename)
    notes = _notes_under(before, rename)
    settings, settings_rewrites = settings_file.following(before.settings, rename.applied_to)
    move_target.check_is_read(before, settings, rename, notes)
    move_target.check_stays_ignored(before, rename)

    id_edits = {path: _id_edit(before, path, rename.applied_to(path)) for path in notes}
    moved = _moved(
        before, settings, rename, [Rewrite.of(before, *item) for item in id_edits.items()]
    )
    relinker = Relinker(before, moved, rename.applied_to)
    edits = {path: relinker.of_file(path) + id_edits.get(path, []) for path in before.store.files}
    rewrites = [Rewrite.of(before, p, own) for p, own in edits.items() if own or p in id_edits]
    texts = {rename.applied_to(r.path): r.text for r in rewrites if r.before != r.after}
    after = Workspace(
        moved.store.overlaid(texts, settings), {**moved.texts.overlay, **texts}, moved.history
    )
    _verify(before, after, rename, [rewrite.path for rewrite in rewrites])

    homes = {rewrite.path: [rename.applied_to(rewrite.path)] for rewrite in rewrites}
    rewrites += accepted.carried(before, after, homes) + settings_rewrites
    rewrites += _records(before, after, rename)
    remarks = [*relinker.remarks, *_dangling(before, rename), *_unseen_by_git(settings, rename)]
    remarks += _allowed_by_id(before, after, rename)
    return Move(rename, [r for r in rewrites if r.before != r.after], remarks)


def _notes_under(workspace: Workspace, rename: Rename) -> list[str]:
    store = workspace.store
    notes = [path for path in store.files if rename.applied_to(path) != path]
    for path in notes:
        if store.files[path].ids is None:
            raise KbError(f"the links in {path} cannot be kept, as kb cannot read it. See kb lint.")
    return notes


def _moved(
    before: Workspace, settings: Settings, rename: Rename, rewrites: list[Rewrite]
) -> Workspace:
    """The workspace with these notes at their new paths, and no link changed yet."""
    texts: dict[str, str | None] = dict.fromkeys(rewrite.path for rewrite in rewrites)
    texts |= {rename.applied_to(rewrite.path): rewrite.text for rewrite in rewrites}
    store = before.store.overlaid(texts, settings)
    for old, new in ((rewrite.path, rename.applied_to(rewrite.path)) for rewrite in rewrites):
        if len(store.notes_in(new)) != len(before.store.notes_in(old)):
            raise KbError(
                f"{old} would not have the same entries as {new}. See the journals setting."
            )
    history = History(_MovedRepository(before.repository, rename), store.catalogue)
    return Workspace(store, {**before.texts.overlay, **texts}, history)


def _id_edit(workspace: Workspace, old: str, new: str) -> list[Edit]:
    """A declared id follows the file name only where it was the file name."""
    store = workspace.store
    head, stem = store.head(store.notes_in(old)[0]), nfc(stem_of(new))
    if head.id != nfc(stem_of(old)) or head.id == stem:
        return []
    if stem in store.ids.declared.values():
        raise KbError(f'another note has the id "{stem}". Choose another name.')
    keys = Keys(old, workspace.texts.text(old))
    return keys.set({canonical_key(keys.front.key(*ID_KEYS) or "id"): stem})


def _verify(before: Workspace, after: Workspace, rename: Rename, paths: list[str]) -> None:
    """Read the rewritten notes again, and refuse unless every link leads where it did."""

    def targets(workspace: Workspace, path: str) -> list[str | None]:
        notes = workspace.store.notes_in(path)
        found = (target for note in notes for _, target in workspace.resolver.targets(note))
        return [target.note.path if target.note else target.file for target in found]

    earlier, later = before.store.problems(), after.store.problems()
    for old in paths:
        new = rename.applied_to(old)
        was, now = [p and rename.applied_to(p) for p in targets(before, old)], targets(after, new)
        is_same = len(was) == len(now) and all(
            a in (None, b) for a, b in zip(was, now, strict=True)
        )
        if not is_same or len(later.get(new, ())) > len(earlier.get(old, ())):
            raise KbError(
                f"the links in {old} cannot be written with that name, so nothing was changed. "
                "Choose a name without commas or quotes."
            )


def _records(before: Workspace, after: Workspace, rename: Rename) -> list[Rewrite]:
    """Record each id that changes. No record names a note that is private, before or after."""
    settings = before.settings
    known = moves.former_ids(settings)
    paths = {was: rename.applied_to(path) for was, path in known.items()}
    for old, was in before.store.ids.of_file.items():
        new = rename.applied_to(old)
        now = after.store.ids.of_file[new]
        if now != was and paths.get(now) == new:
            del paths[now]  # a move back
        elif now != was and not before.privacy.of_note(before.store[was]):
            paths[was] = new
    hidden = private.among(after, paths.values())
    paths = {was: path for was, path in paths.items() if path not in hidden}
    if paths == known:
        return []
    return ledgers.rewrites(settings, moves.FILE, moves.as_text(paths) if paths else None)


def _dangling(workspace: Workspace, rename: Rename) -> Iterator[str]:
    root, repository = workspace.settings.root, workspace.repository
    paths = {*map(repository.to_root, repository.files), *workspace.store.found.aliases}
    for link in sorted(paths.union(move_target.contents(root, rename.old))):
        if os.path.islink(full := os.path.join(root, link)) and os.path.exists(full):
            written, moved = os.readlink(full), rename.applied_to(link)
            was, now = (
                files.relative(root / folder_of(at) / written, root) for at in (link, moved)
            )
            if now != (wanted := rename.applied_to(was)):
                yield f"the symlink {moved} is left dangling. It should lead to {wanted}"


def _allowed_by_id(before: Workspace, after: Workspace, rename: Rename) -> Iterator[str]:
    for was in before.store.having("trait", ["checks"]):
        now = after.store.ids.of_file[rename.applied_to(before.store[was].path)]
        if now != was:
            yield f'this card has checks, so change any "kb-allow: {was}" in the code to {now}'


def _unseen_by_git(settings: Settings, rename: Rename) -> Iterator[str]:
    if settings.git_top and rename.old.casefold() == rename.path.casefold():
        if git.ignores_case(settings.root):
            yield (
                "git overlooks a change of letter case here. To record it, run: "
                f'git rm -r --cached "{rename.old}" && git add "{rename.path}"'
            )
