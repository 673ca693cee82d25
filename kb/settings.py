"""Finding the root, and reading `kb.toml` or the `[tool.kb]` table of `pyproject.toml`."""

import os
import posixpath
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

from kb import git
from kb.errors import KbError
from kb.text.globs import GLOB, check
from kb.text.words import FOLDER_TYPES, MARKERS, Vocabulary

SEVERITIES = ("error", "warning", "info", "off")
DATE_ORDERS = ("day-first", "month-first")
DIALECTS = ("github", "obsidian", "dendron", "logseq")
HOSTS = ("github", "gitlab")
_LISTS = ("sources", "exclude", "journals")
_PLACES = ("journal_dir", "cards_dir", "templates_dir", "baseline", "journal_file")
_TABLES = ("lint", "words", "folder_types", "site", "meaning")
KEYS = (*_LISTS, *_PLACES, "date_order", "dialect", *_TABLES)
SITE_KEYS = ("name", "url", "repo_url", "repo_branch", "repo_host", "mermaid")
MEANING_KEYS = ("model",)
_DIALECT_SIGNS = {".obsidian": "obsidian", "dendron.yml": "dendron", "logseq/config.edn": "logseq"}


@dataclass(frozen=True)
class Settings:
    root: Path
    file: Path | None = None
    sources: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    journals: tuple[str, ...] = ()
    journal_dir: str = "journal"
    cards_dir: str = "cards"
    templates_dir: str = ".kb/templates"
    baseline: str = "kb-baseline.json"
    journal_file: str | None = None
    date_order: str | None = None
    dialect: str | None = None
    lint: Mapping[str, str] = field(default_factory=dict)
    words: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    folder_types: Mapping[str, str] = field(default_factory=dict)
    site: Mapping[str, str] = field(default_factory=dict)
    meaning: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def link_dialect(self) -> str:
        """The `dialect` setting, or else the one of the tool whose files are in the root."""
        found = (name for sign, name in _DIALECT_SIGNS.items() if (self.root / sign).exists())
        return self.dialect or next(found, "github")

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.words)

    @cached_property
    def types_by_folder(self) -> dict[str, str]:
        """Lower-case folder names and paths, each with the type of the notes inside it."""
        table = {self.journal_dir: "journal", self.cards_dir: "qa", **self.folder_types}
        return FOLDER_TYPES | {name.lower().strip("/"): kind for name, kind in table.items()}

    @cached_property
    def git_top(self) -> Path | None:
        return git.top_level(self.root)

    @property
    def top(self) -> Path:
        """The top of the repository, which outside git is the root."""
        return self.git_top or self.root


def load(root: str | os.PathLike[str] | None = None) -> Settings:
    """The settings at `root`; with none given, at `KB_ROOT` or the nearest root upward."""
    given = root or os.environ.get("KB_ROOT")
    if not given:
        return nearest(Path.cwd())
    folder = Path(os.path.expanduser(given)).resolve()
    if not folder.is_dir():
        raise KbError(f"{given} is not a folder. The root is the folder that holds the notes.")
    return _read(folder) or Settings(folder)


def nearest(start: Path) -> Settings:
    start = start.resolve()
    for folder in (start, *start.parents):
        if settings := _read(folder):
            return settings
    return Settings(git.top_level(start) or start)


def _read(folder: Path) -> Settings | None:
    own, shared = folder / "kb.toml", folder / "pyproject.toml"
    if own.is_file():
        table = _toml(own)
        # A table copied over from pyproject.toml keeps its heading.
        return _Checker(own).settings(_tool_table(table) or table)
    # Someone else's broken pyproject.toml is no reason to stop unless it speaks of kb.
    if shared.is_file() and b"tool.kb" in shared.read_bytes():
        found = _tool_table(_toml(shared))
        return None if found is None else _Checker(shared).settings(found)
    return None


def _tool_table(document: dict[str, Any]) -> dict[str, Any] | None:
    tool = document.get("tool")
    table = tool.get("kb") if isinstance(tool, dict) else None
    return table if isinstance(table, dict) else None


def _toml(file: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise KbError(f"{file} is not UTF-8. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise KbError(f"{file} is not valid TOML: {error}") from None


def unknown(what: str, name: str, known: Collection[str]) -> str:
    """A complaint about a misspelt name, with the nearest known one or else all of them."""
    from difflib import get_close_matches

    near = get_close_matches(name.lower(), known, n=1)
    advice = f'Did you mean "{near[0]}"?' if near else f"Use one of: {', '.join(known)}."
    return f'unknown {what} "{name}". {advice}'


class _Checker:
    """Turns a TOML table into settings, naming the key of anything that is wrong."""

    def __init__(self, file: Path) -> None:
        self.file = file

    def settings(self, table: dict[str, Any]) -> Settings:
        values: dict[str, Any] = {}
        for written, value in table.items():
            key = self.choice("setting", written.replace("-", "_"), KEYS)
            if key in _LISTS:
                values[key] = self.patterns(key, value)
            elif key in _PLACES:
                values[key] = self.place(key, value)
            elif key in _TABLES:
                values[key] = self.table(key, value)
            else:
                values[key] = self.choice(key, value, DIALECTS if key == "dialect" else DATE_ORDERS)
        return Settings(self.file.parent, self.file, **values)

    def table(self, key: str, value: object) -> dict[str, Any]:
        if not isinstance(value, dict):
            self.fail(f"{key} must be a table")
        if key == "lint":
            return {
                rule.lower().replace("_", "-"): self.choice("severity", severity, SEVERITIES)
                for rule, severity in value.items()
            }
        if key == "words":
            return {
                self.choice("word list", kind.replace("_", "-"), MARKERS): self.texts(kind, words)
                for kind, words in value.items()
            }
        texts = {name: self.text(f"{key}.{name}", text) for name, text in value.items()}
        if key == "meaning":
            return {self.choice("meaning setting", n, MEANING_KEYS): texts[n] for n in texts}
        if key == "site":
            texts = {self.choice("site setting", name, SITE_KEYS): texts[name] for name in texts}
            if "repo_host" in texts:
                texts["repo_host"] = self.choice("repo_host", texts["repo_host"], HOSTS)
        return texts

    def patterns(self, key: str, value: object) -> tuple[str, ...]:
        written = tuple(text.replace("\\", "/") for text in self.texts(key, value))
        for pattern in written:
            try:
                if key != "sources" or GLOB.search(pattern):
                    check(pattern)
            except KbError as error:
                self.fail(f"{key}: {error}")
        return tuple(map(self.from_root, written)) if key == "sources" else written

    def from_root(self, source: str) -> str:
        """A leading `/` stands for the root, unless only the machine has such a folder."""
        root, start = self.file.parent, "/".join(source.split("/")[:3])
        is_absolute = os.path.isabs(source) and start.count("/") > 1 and os.path.isdir(start)
        if source.startswith("~/") or (is_absolute and not (root / start.lstrip("/")).exists()):
            return Path(os.path.relpath(os.path.expanduser(source), root)).as_posix()
        return source

    def place(self, key: str, value: object) -> str:
        path = posixpath.normpath(self.text(key, value).replace("\\", "/"))
        if posixpath.isabs(path) or path.split("/")[0] == "..":
            self.fail(f'{key} must be a path inside the root, not "{value}"')
        return path

    def choice(self, what: str, value: object, known: Collection[str]) -> str:
        text = self.text(what, value)
        if text.lower() not in known:
            self.fail(unknown(what, text, known))
        return text.lower()

    def texts(self, key: str, value: object) -> tuple[str, ...]:
        items = value if isinstance(value, list) else [value]
        return tuple(self.text(key, item) for item in items)

    def text(self, key: str, value: object) -> str:
        if not isinstance(value, str) or not value.strip():
            self.fail(f"{key} must be text in quotes, not {value!r}")
        return value

    def fail(self, problem: str) -> NoReturn:
        raise KbError(f"{self.file}: {problem}")
