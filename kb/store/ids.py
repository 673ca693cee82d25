"""Giving each note an id that no other note has. Ids depend on other files, so none is stored."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

from kb.store.rows import File
from kb.text.names import fold, fold_all, nfc, stem_of, without_date, without_suffix

# The graph gives these prefixes to nodes that are not notes.
_RESERVED = ("missing:", "topic:", "file:", "commit:", "issue:", "tag:")


class Bearers:
    """The ids of the notes that bear each name. Most names have one bearer, which is kept bare."""

    def __init__(self, names: list[str], ids: list[str]) -> None:
        self.sole = dict(zip(names, ids, strict=False))
        self.shared: dict[str, list[str]] = {}
        if len(self.sole) < len(ids):
            for name, note_id in dict.fromkeys(zip(names, ids, strict=True)):
                self.shared.setdefault(name, []).append(note_id)
            self.sole = {name: found[0] for name, found in self.shared.items() if not found[1:]}

    def __iter__(self) -> Iterator[str]:
        return iter(self.shared or self.sole)

    def get(self, name: str) -> list[str]:
        return [self.sole[name]] if name in self.sole else self.shared.get(name, [])


class Names:
    """Note ids by one kind of name. An exact match beats a folded one."""

    def __init__(self, names: list[str], ids: list[str]) -> None:
        self._names = names if "".join(names).isascii() else list(map(nfc, names))
        self._ids = ids

    @cached_property
    def exact(self) -> Bearers:
        return Bearers(self._names, self._ids)

    @cached_property
    def folded(self) -> Bearers:
        names = fold_all(self._names)
        return self.exact if names == self._names else Bearers(names, self._ids)

    def get(self, name: str) -> list[str]:
        return self.exact.get(name) or self.folded.get(fold(name))


class Ids:
    """The ids of all notes, and the names that follow from paths and ids alone."""

    def __init__(
        self, files: Iterable[File], symlinks: dict[str, str], shared: Iterable[str] = ()
    ) -> None:
        """`shared` has the paths of the notes in other checkouts."""
        self._symlinks = symlinks
        self._taken: dict[str, int] = {}  # each id in use, and the last number appended to it
        self._declared: dict[str, str] = {}
        self.of_file: dict[str, str] = {}
        self.of_entries: dict[str, list[str]] = {}
        written = {file.path: file.ids for file in files if file.ids is not None}
        # The project's own notes go first, so that a shared note never changes one of their ids.
        later = {path: written.pop(path) for path in shared if path in written}
        self._assign(written)
        self.declared = dict(self._declared)  # by path, for the project's own notes
        self._assign(later)

    def _assign(self, written: dict[str, str]) -> None:
        declared = {p: ids.partition("\n")[0] for p, ids in written.items() if ids[:1].strip()}
        self._declared |= declared
        stems = [
            p[p.rfind("/") + 1 : -3] or ".md" if p[-3:] == ".md" else stem_of(p) for p in written
        ]
        stems = stems if "".join(stems).isascii() else list(map(nfc, stems))
        stem_counts = Counter(stems)
        # Declared ids come first, then file names, then entries, so a declared id is kept.
        chosen = {p: self._claim(own) for p, own in declared.items() if own not in self._taken}
        for path, stem in zip(written, stems, strict=True):
            unique = stem_counts[stem] == 1 and stem not in self._taken
            self.of_file[path] = chosen.get(path) or self._claim(
                stem if unique else nfc(without_suffix(path))
            )
        for path, ids in written.items():
            if "\n" in ids:
                self.of_entries[path] = [self._claim(name) for name in ids.split("\n")[1:]]

    def _claim(self, name: str) -> str:
        name = "./" + name if name.startswith(_RESERVED) else name
        free = name
        while free in self._taken:
            self._taken[name] += 1
            free = f"{name}-{self._taken[name]}"
        self._taken[free] = 1
        return free

    def __len__(self) -> int:
        return len(self._taken)

    def at(self, path: str, part: int) -> str:
        return self.of_entries[path][part - 1] if part else self.of_file[path]

    def in_file(self, path: str) -> Iterator[str]:
        if path in self.of_file:
            yield self.of_file[path]
            yield from self.of_entries.get(path, ())

    @cached_property
    def where(self) -> dict[str, tuple[str, int]]:
        """For each id: the note's file, and its number among that file's notes."""
        table = {note_id: (path, 0) for path, note_id in self.of_file.items()}
        for path, ids in self.of_entries.items():
            table |= {note_id: (path, part) for part, note_id in enumerate(ids, 1)}
        return table

    @cached_property
    def by_path(self) -> dict[str, str]:
        """Unlike `of_file`, this has paths in one Unicode spelling, and symlinks too."""
        table = self.of_file
        if not "".join(table).isascii():
            table = {nfc(path): note_id for path, note_id in table.items()}
        links = self._symlinks.items()
        return table | {nfc(link): table[nfc(own)] for link, own in links if nfc(own) in table}

    @cached_property
    def _bare_paths(self) -> list[str]:
        return [p[:-3] if p.endswith(".md") else without_suffix(p) for p in self.by_path]

    @cached_property
    def _stems(self) -> list[str]:
        return [path.rpartition("/")[2] for path in self._bare_paths]

    @cached_property
    def by_bare_path(self) -> Names:
        return Names(self._bare_paths, list(self.by_path.values()))

    @cached_property
    def by_stem(self) -> Names:
        return Names(self._stems, list(self.by_path.values()))

    @cached_property
    def by_id(self) -> Names:
        # Notes that declare one id all answer to it, which makes a link to it ambiguous.
        rivals = [path for path, own in self._declared.items() if own != self.of_file[path]]
        ids = list(self._taken)
        return Names(
            ids + [self._declared[p] for p in rivals], ids + [self.of_file[p] for p in rivals]
        )

    @cached_property
    def by_undated(self) -> Names:
        named = [(name, name) for name in self._taken if name[:1].isdigit()]
        stems = zip(self._stems, self.by_path.values(), strict=True)
        named += [(stem, own) for stem, own in stems if stem[:1].isdigit() and stem != own]
        return Names([without_date(name) for name, _ in named], [own for _, own in named])
