"""Keeping each link's meaning while notes move or appear."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from urllib.parse import quote, unquote

from kb.errors import KbError
from kb.model import Note
from kb.parse.records import DEFINITION, MARKDOWN, PATH_FORMS, Link
from kb.resolve.resolver import Target, joined
from kb.resolve.workspace import Workspace
from kb.store.rows import link_key
from kb.text.lines import Lines
from kb.text.names import (
    fold,
    folder_of,
    is_markdown,
    name_of,
    stem_of,
    without_date,
    without_suffix,
)
from kb.write.documents import Document, overlay
from kb.write.refactor.edits import Change, Edit

UNLINKABLE = re.compile(r"[\[\]#|`]|^\s|\s$")
_BY_NAME = ("path", "id", "stem")


def _relative(path: str, folder: str) -> str:
    # The padding lets both climb out of the root without reaching the top of the file system.
    padding = "/_" * 40
    return posixpath.relpath(f"{padding}/{path}", f"{padding}/{folder}")


def _dotted(path: str) -> str:
    return path if path.startswith("../") else "./" + path


def _is_beside(link: Link, source: Note, target: Note) -> bool:
    path = joined(folder_of(source.path), link.name)
    return fold(without_suffix(path)) == fold(without_suffix(target.path))


def link_name(workspace: Workspace, note: Note, folder: str) -> str:
    """How a note in `folder` names `note`: by its id, unless that means something else there."""
    path = without_suffix(note.path)
    for name in (note.id, path, "/" + path, note.title, *note.aliases):
        if not UNLINKABLE.search(name) and workspace.resolver.named(name, folder).note == note:
            return name
    raise KbError(f"no wiki-link can name {note.path}. Give it an id without [ ] # | or `.")


class Relinker:
    """Rewrites links that were read in `before` so that they lead to the same things in `after`."""

    def __init__(
        self, before: Workspace, after: Workspace, counterpart: Callable[[Note], Note] | None = None
    ) -> None:
        self.before = before
        self.after = after
        self.counterpart = counterpart or self.same_place
        self.remarks: list[str] = []
        # Whether each new name must be right in `before` too, so that a run can be repeated.
        self.is_careful = True

    def same_place(self, note: Note) -> Note:
        return self.after.store.notes_in(note.path)[self.before.store.part(note)]

    def of_file(self, path: str) -> list[Edit]:
        edits: dict[Link, str] = {}
        for note in self.before.store.notes_in(path):
            edits |= self._names(
                note, self.counterpart(note), self.before.store.links(note), None, path
            )
        if not edits:
            return []
        store = self.before.store
        links = [link for note in store.notes_in(path) for link in store.links(note)]
        return _as_edits(edits, links, Lines("\n".join(self.before.texts.lines(path))))

    def of_copy(self, original: Note, copy: Note, document: Document, text: str) -> list[Edit]:
        """For `text`, which was taken from `original` and is read as `document`."""
        links = [link for part in document.links for link in part]
        return _as_edits(self._names(original, copy, links, text, ""), links, Lines(text))

    def _names(
        self, old: Note, new: Note, links: Sequence[Link], text: str | None, path: str
    ) -> dict[Link, str]:
        names = {}
        for link in links:
            if not link.start:
                continue
            if link.form not in PATH_FORMS:
                name = self._name(old, new, link)
            elif name := self._path(old, new, link):
                text = text or "\n".join(self.before.texts.lines(path))
                name = _encoded(name, text, link)
            if name:
                names[link] = name
        return names

    def _path(self, old: Note, new: Note, link: Link) -> str | None:
        resolver, suffix = self.before.resolver, ""
        was = resolver.resolve(old, link)
        if link.form == DEFINITION and not was.found:
            was = resolver.resolve(old, link._replace(name=link.name + ".md"))
            suffix = ".md" if was.found else ""
        had = resolver.exact_path(old.path, link.name + suffix)
        wanted = self.counterpart(was.note).path if was.note else had
        if was.note and wanted == was.note.path and link.name:
            wanted = had  # keeps the author's Unicode spelling, or the path of a symlink
        # From a new folder even a path that still works is respelled, or a move back could not
        # tell `../here/a.md` that kb wrote from the same detour that the author typed.
        stays = not link.name or folder_of(old.path) == folder_of(new.path)
        if stays and self.after.resolver.exact_path(new.path, link.name + suffix) == wanted:
            return None
        if link.name.startswith("/"):
            if wanted == had:
                return None
            path = "/" + self.after.repository.from_root(wanted)
        elif (folder_of(old.path), folder_of(had)) == (folder_of(new.path), folder_of(wanted)):
            path = link.name[: link.name.rfind("/") + 1] + name_of(wanted)
        else:
            path = _respelled(link.name, folder_of(old.path), had, folder_of(new.path), wanted)
        return path.removesuffix(suffix) + ("/" if link.name.endswith("/") else "")

    def _name(self, old: Note, new: Note, link: Link) -> str | None:
        folder = folder_of(new.path)
        was, now = self.before.resolver.resolve(old, link), self.after.resolver.resolve(new, link)
        where = f"{new.path}:{link.line}: [[{link.written}]]"
        if not was.found:
            if now.note:
                self.remarks.append(f"{where} named no single note, and now leads to {now.note.id}")
            return None
        if (was.broken_anchor and not link.name) or (now.note and now.note.path == was.file):
            return None
        wanted = Target(was.note and self.counterpart(was.note), was.file)
        named = self.after.resolver.named(link.name, folder) if link.name else now
        if was.step == "definition" and not named.step:
            return None  # it follows its definition
        moved = was.note and wanted.note and was.note.path != wanted.note.path
        # The old file name may still match the title, but other tools would not follow it.
        outdated = moved and was.step in _BY_NAME and now.step not in _BY_NAME
        # Nor would they try `./name` from the root, as kb does once the note's folder fails.
        if link.name.startswith(("./", "../")) and was.note and wanted.note:
            fits = _is_beside(link, new, wanted.note) and not (
                link.name.startswith("./../") and folder != folder_of(old.path)
            )
            outdated = _is_beside(link, old, was.note) and not fits
        if now[:2] == wanted[:2] and not outdated:
            return None
        for name in self._spellings(link, old, new, was, wanted):
            there = self.after.resolver.resolve(new, link._replace(name=name))
            here = self.before.resolver.resolve(old, link._replace(name=name))
            is_safe = here.note in (None, was.note) or old.path != new.path or not self.is_careful
            if there[:2] == wanted[:2] and is_safe and not UNLINKABLE.search(name):
                if not moved and old.path == new.path:
                    self.remarks.append(
                        f"{where} would have changed its meaning. Pinned as [[{name}]]"
                    )
                return name
        raise KbError(f"{where} cannot keep its meaning under the new name. Choose another.")

    def _spellings(
        self, link: Link, old: Note, new: Note, was: Target, wanted: Target
    ) -> Iterator[str]:
        """Names for `wanted`, starting with the one most like what the author typed."""
        path = wanted.note.path if wanted.note else wanted.file or ""
        path = path if is_markdown(link.name) else without_suffix(path)
        relative, segments = _relative(path, folder_of(new.path)), path.split("/")
        if wanted.note and self.after.store.part(wanted.note) and not link.anchor:
            yield wanted.note.id  # an entry has no file of its own
            return
        old_path = without_suffix(was.note.path if was.note else was.file or "")
        typed = without_suffix(link.name)
        if typed.startswith("/"):
            yield "/" + path
        elif typed.startswith(("./", "../")):
            yield "./" + relative if typed.startswith("./") else _dotted(relative)
        elif "/" in typed and fold(typed) == fold(old_path):
            yield path
        elif "/" in typed and was.step == "path" and not relative.startswith("../"):
            yield relative
        elif was.step in _BY_NAME and (was.step != "id" or fold(typed) == fold(name_of(old_path))):
            yield "/".join(segments[-1 - typed.count("/") :])
        if wanted.note:
            yield wanted.note.id
        yield from ("/".join(segments[start:]) for start in reversed(range(len(segments))))
        yield from ("/" + path, _dotted(relative))


def _respelled(typed: str, old_folder: str, had: str, new_folder: str, wanted: str) -> str:
    """A relative path that keeps the author's `./` and detours, so that moving back restores it."""

    def climbs(path: str) -> int:
        return path.split("/").count("..")

    shortest = _relative(wanted, new_folder)
    detour = max(climbs(typed) - climbs(_relative(had, old_folder)), 0)
    folders = new_folder.split("/") if new_folder else []
    up = min(climbs(shortest) + detour, len(folders))
    if up > climbs(shortest):
        shortest = "../" * up + _relative(wanted, "/".join(folders[: len(folders) - up]))
    return "./" + shortest if typed.startswith("./") else shortest


def _encoded(path: str, text: str, link: Link) -> str:
    """`path` as a destination. Segments that did not change stay as they were typed."""
    typed = text[link.start : link.end]
    known = {unquote(segment): segment for segment in typed.split("/")}
    in_angles = text[link.start - 1] == "<"
    unsafe = r"[%#?<>\\|\"]" if in_angles else r"[%#?<>\\|\"\s()]"
    if re.search(r"%[89A-Fa-f]", typed):
        unsafe += r"|[^\x00-\x7f]"
    return "/".join(
        known.get(segment) or re.sub(unsafe, lambda match: quote(match[0], safe=""), segment)
        for segment in path.split("/")
    )


def _as_edits(names: dict[Link, str], links: Sequence[Link], lines: Lines) -> list[Edit]:
    names = {
        link: name for link, name in names.items() if name != lines.text[link.start : link.end]
    }
    edits = [Edit(link.start, link.end, name) for link, name in names.items()]
    # Foam keeps a definition for each wiki-link, under the link's name.
    renamed = {link.name: name for link, name in names.items() if link.form not in PATH_FORMS}
    used = {link.key.casefold() for link in links if link.form == MARKDOWN}
    defined = {link.key.casefold() for link in links if link.form == DEFINITION}
    for link in links:
        label = re.split("[#|]", link.key)[0] if link.form == DEFINITION else ""
        if label and label in renamed and link.key.casefold() not in used:
            if (renamed[label] + link.key[len(label) :]).casefold() not in defined:
                start = lines.starts[link.line - 1] + link.column
                edits.append(Edit(start, start + len(label), renamed[label]))
    return edits


def pins(workspace: Workspace, added: Sequence[Document]) -> tuple[list[Change], list[str]]:
    """Changes that keep new notes from capturing existing links, and what to tell the user."""
    heads = [(document.path, document.heads[0]) for document in added]
    names = {n for path, head in heads for n in (stem_of(path), head.id, head.title, *head.aliases)}
    keys = {link_key(spelled) for name in names if name for spelled in (name, without_date(name))}
    suspects = sorted({workspace.store[i].path for i in workspace.store.having("link", keys)})
    if not suspects:
        return [], []
    relinker = Relinker(workspace, workspace.changed(overlay(added)))
    found = ((path, relinker.of_file(path)) for path in suspects)
    return [Change.of(workspace, path, edits) for path, edits in found if edits], relinker.remarks
