"""Keeping each link's meaning while notes move or appear."""

import re
from collections.abc import Callable, Mapping, Sequence

from kb.errors import KbError
from kb.model import Note
from kb.parse.records import DEFINITION, MARKDOWN, PATH_FORMS, Link
from kb.resolve.resolver import Target, joined
from kb.resolve.workspace import Workspace
from kb.store.rows import link_key
from kb.text.lines import Lines
from kb.text.names import fold, folder_of, name_of, stem_of, without_date, without_suffix
from kb.text.rule_files import is_rule_file
from kb.text.secrets import MASK
from kb.write.edits import Edit, Rewrite
from kb.write.refactor import spelling
from kb.write.refactor.spelling import BY_FILE_NAME


class Relinker:
    """Rewrites links that were read in `before` so that they lead to the same things in `after`.

    `moved` gives the new path of a file or folder, and `counterpart` what a note has become.
    """

    def __init__(
        self,
        before: Workspace,
        after: Workspace,
        moved: Callable[[str], str] = lambda path: path,
        counterpart: Callable[[Note], Note] | None = None,
    ) -> None:
        self.before = before
        self.after = after
        self.moved = moved
        self.counterpart = counterpart or self._same_part
        self.remarks: list[str] = []
        self._dialect = before.settings.link_dialect

    def _same_part(self, note: Note) -> Note:
        store = self.after.store
        return store[store.ids.at(self.moved(note.path), self.before.store.part(note))]

    def of_file(self, path: str) -> list[Edit]:
        store, said = self.before.store, len(self.remarks)
        names: dict[Link, str] = {}
        links: list[Link] = []
        for note in store.notes_in(path):
            names |= self._names(note, self.counterpart(note), store.links(note))
            links += store.links(note)
        if is_rule_file(path) and self.moved(path) == path:
            self.remarks[said:] = [
                f"{path}:{link.line}: kb edits no rule file. Change {link.name} to {name}"
                for link, name in names.items()
            ]
            return []
        return _as_edits(names, links, self.before, path)

    def of_copy(self, original: Note, copy: Note) -> list[Edit]:
        """For the file of `copy`, whose text was taken from `original`."""
        store = self.after.store
        links = [link for note in store.notes_in(copy.path) for link in store.links(note)]
        return _as_edits(self._names(original, copy, links), links, self.after, copy.path)

    def _names(self, old: Note, new: Note, links: Sequence[Link]) -> dict[Link, str]:
        names = {}
        for link in links:
            if link.start:
                respell = self._path if self._is_exact_path(old, link) else self._name
                if name := respell(old, new, link):
                    names[link] = name
        return names

    def _is_exact_path(self, source: Note, link: Link) -> bool:
        """In Obsidian, a Markdown link may instead find its file as a wiki-link does."""
        if link.form not in PATH_FORMS or self._dialect != "obsidian":
            return link.form in PATH_FORMS
        resolver = self.before.resolver
        was, path = resolver.resolve(source, link), resolver.exact_path(source.path, link.name)
        return not was.found or was.file == path or resolver.at(path) is not None

    def _path(self, old: Note, new: Note, link: Link) -> str | None:
        resolver, suffix = self.before.resolver, ""
        was = resolver.resolve(old, link)
        if link.form == DEFINITION and not was.found:
            was = resolver.resolve(old, link._replace(name=link.name + ".md"))
            suffix = ".md" if was.found else ""
        had = resolver.exact_path(old.path, link.name + suffix)
        wanted = self.counterpart(was.note).path if was.note else self.moved(had)
        if was.note and wanted == was.note.path and link.name:
            wanted = self.moved(had)  # keeps the author's Unicode spelling, or a symlink's path
        # A note that leaves for another folder has even the paths that still work respelled. Else a
        # move back could not tell kb's `../here/a.md` from the same detour typed by the author.
        here, there = folder_of(old.path), folder_of(new.path)
        stays = not link.name or self.moved(here) == there
        if stays and self.after.resolver.exact_path(new.path, link.name + suffix) == wanted:
            return None
        typed = link.name.rstrip("/")
        is_renamed = (here, folder_of(had)) == (there, folder_of(wanted))
        if link.name.startswith("/"):
            if wanted == had:
                return None
            path = "/" + self.after.repository.from_root(wanted)
        elif is_renamed and name_of(typed) not in (".", ".."):
            path = typed[: typed.rfind("/") + 1] + name_of(wanted)
        else:
            path = spelling.respelled(typed, here, had, there, wanted)
        return path.removesuffix(suffix) + ("/" if link.name.endswith("/") else "")

    def _name(self, old: Note, new: Note, link: Link) -> str | None:
        folder, resolver = folder_of(new.path), self.after.resolver
        was, now = self.before.resolver.resolve(old, link), resolver.resolve(new, link)
        where = f"{new.path}:{link.line}: [[{link.written}]]"
        if not was.found:
            if now.note:
                self.remarks.append(f"{where} named no single note, and now leads to {now.note.id}")
            return None
        if was.place and was.place.last and was.note:
            self._remark_on_lost_lesson(where, self.counterpart(was.note), was.place.name)
        if (was.broken_anchor and not link.name) or (now.note and now.note.path == was.file):
            return None
        if was.step == "definition" and not resolver.named(link.name, folder).step:
            return None  # it follows its definition
        wanted = Target(was.note and self.counterpart(was.note), was.file and self.moved(was.file))
        if now[:2] == wanted[:2] and not self._is_outdated(link, old, new, was, now):
            return None
        names = spelling.names_for(link.name, was, wanted, folder, self._dialect)
        if wanted.note and self.after.store.part(wanted.note) and not link.anchor:
            names = iter([wanted.note.id])  # an entry has no file of its own
        for name in names:
            leads_there = resolver.resolve(new, link._replace(name=name))[:2] == wanted[:2]
            if leads_there and spelling.can_name(name, _path_of(wanted)):
                if (old.path, _path_of(was)) == (new.path, _path_of(wanted)):
                    self.remarks.append(
                        f"{where} would have changed its meaning. Pinned as [[{name}]]"
                    )
                return name
        raise KbError(f"{where} cannot keep its meaning under the new name. Choose another.")

    def _remark_on_lost_lesson(self, where: str, note: Note, slug: str) -> None:
        """A file's name can decide what its lessons are, as `gotchas.md` does."""
        if self.after.store.detail(note).lesson(slug) is None:
            self.remarks.append(f"{where} is left broken: {note.path} has no such lesson")

    def _is_outdated(self, link: Link, old: Note, new: Note, was: Target, now: Target) -> bool:
        """Whether a link that kb still follows would be broken in other tools."""
        if not (was.note and now.note):
            return False
        if link.name.startswith(("./", "../")):
            # Only kb tries `./name` from the root once the note's folder has failed.
            has_left = self.moved(folder_of(old.path)) != folder_of(new.path)
            is_detour = has_left and link.name.startswith("./../")
            fits = _is_beside(link, new, now.note) and not is_detour
            if not fits:
                return _is_beside(link, old, was.note)
        if was.note.path == now.note.path:
            return False
        old_stem, new_stem = stem_of(was.note.path), stem_of(now.note.path)
        if stem_of(link.name) == old_stem != new_stem and fold(old_stem) == fold(new_stem):
            return True  # only the letter case or a separator changed, which kb alone overlooks
        # The old file name may still match the title, but only kb would follow it.
        return was.step in BY_FILE_NAME and now.step not in BY_FILE_NAME


def _path_of(target: Target) -> str:
    return target.note.path if target.note else target.file or ""


def _is_beside(link: Link, source: Note, target: Note) -> bool:
    path = joined(folder_of(source.path), link.name)
    return fold(without_suffix(path)) == fold(without_suffix(target.path))


def _as_edits(
    names: dict[Link, str], links: Sequence[Link], workspace: Workspace, path: str
) -> list[Edit]:
    if not names:
        return []
    lines = Lines(workspace.texts.text(path))
    if not workspace.texts.is_unchanged(path):
        raise KbError(f"{path} changed while kb was working. Run the command again.")
    edits, renamed = [], {}
    for link, name in names.items():
        typed = lines.text[link.start : link.end]
        if MASK in name:
            as_read = workspace.masked_texts.text(path)[link.start : link.end]
            name = spelling.unmasked(name, typed, as_read)
        if link.form in PATH_FORMS:
            name = spelling.encoded(name, lines.text, link)
        elif name != typed:
            renamed[link.name] = name
        if name != typed:
            edits.append(Edit(link.start, link.end, name))
    # Foam keeps a definition for each wiki-link, under the link's name.
    used = {link.key.casefold() for link in links if link.form == MARKDOWN}
    defined = {link.key.casefold() for link in links if link.form == DEFINITION}
    for link in links:
        label = re.split("[#|]", link.key)[0] if link.form == DEFINITION else ""
        if label and label in renamed and link.key.casefold() not in used:
            if (renamed[label] + link.key[len(label) :]).casefold() not in defined:
                start = lines.starts[link.line - 1] + link.column
                edits.append(Edit(start, start + len(label), renamed[label]))
    return edits


def pins(workspace: Workspace, added: Mapping[str, str]) -> tuple[list[Rewrite], list[str]]:
    """Rewrites that keep new notes from capturing existing links, and what to tell the user.

    `added` has the text of each new note by its path.
    """
    after = workspace.changed(added)
    notes = [note for path in added for note in after.store.notes_in(path)]
    names = {name for n in notes for name in (stem_of(n.path), n.id, n.title, *n.aliases)}
    keys = {link_key(spelled) for name in names if name for spelled in (name, without_date(name))}
    suspects = {workspace.store[i].path for i in workspace.store.having("link", keys)}
    relinker = Relinker(workspace, after)
    found = ((path, relinker.of_file(path)) for path in sorted(suspects - added.keys()))
    return [Rewrite.of(workspace, path, edits) for path, edits in found if edits], relinker.remarks
