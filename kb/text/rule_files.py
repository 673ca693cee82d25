"""The files in which Cursor, Claude Code and Copilot keep a project's rules."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from kb.text.names import fold, stem_of
from kb.text.words import GUIDE_NAMES

# `folder` is the project that the rules are for, which may be one package of a repository.
_RULE_FILE = re.compile(
    r"(?i)(?P<folder>(?:[^/]+/)*?)(?:"
    r"(?P<claude>\.claude/rules/.+\.md)"
    r"|(?P<cursor>\.cursor/rules/.+\.mdc?|[^/]+\.mdc)"
    r"|(?P<copilot>\.github/instructions/.+\.instructions\.md|[^/]+\.instructions\.md))"
)
_SCOPE_KEYS = ("globs", "paths", "applyto")
_PATTERN = re.compile(r"(?:[^,{\n]|\{(?:[^{}]|\{[^{}]*\})*\}|\{)+")  # commas in braces stay
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MOST_PATTERNS = 200
_LONGEST_EXPANDED = 1000  # characters


def is_rule_file(path: str) -> bool:
    lower = path.lower()
    may_be = "rules/" in lower or lower.endswith((".mdc", ".instructions.md"))
    return may_be and not lower.endswith("/readme.md") and _RULE_FILE.fullmatch(path) is not None


def is_guide(path: str) -> bool:
    """Whether a file tells contributors or agents how to work, on many subjects."""
    return fold(stem_of(path)) in GUIDE_NAMES or is_rule_file(path)


def rules_folder(path: str) -> str:
    """The folder of an agent's rules in which this rule file lies, or nothing."""
    match = _RULE_FILE.fullmatch(path) if is_rule_file(path) else None
    if match is None or not _is_in_place(match):
        return ""
    return "/".join(path.split("/")[: match["folder"].count("/") + 2])


def loaded_by(path: str, front_matter: Mapping[str, Any]) -> str:
    """The agent that loads this file unasked: `claude`, `cursor`, `copilot`, or none."""
    match = _RULE_FILE.fullmatch(path) if is_rule_file(path) else None
    if match is None or not _is_in_place(match):
        return ""
    if match["claude"]:
        return "claude"
    # Without a scope, Cursor and Copilot read a rule only when they choose to or are asked to.
    is_scoped = _always_applies(front_matter) or any(_written_patterns(front_matter))
    return "" if not is_scoped else "cursor" if match["cursor"] else "copilot"


def fence(path: str, front_matter: Mapping[str, Any]) -> list[str]:
    """The files that a rule file is for, as `.gitignore` patterns. Empty if it is for all."""
    match = _RULE_FILE.fullmatch(path) if is_rule_file(path) else None
    if match is None:
        return []
    written = () if _always_applies(front_matter) else _written_patterns(front_matter)
    patterns = list(islice((one for some in written for one in _expanded(some)), _MOST_PATTERNS))
    folder = match["folder"] if _is_in_place(match) else ""
    if (folder or patterns) and all(pattern.startswith("!") for pattern in patterns):
        patterns.insert(0, "**")
    return [_within(folder, pattern) for pattern in patterns]


def _is_in_place(match: re.Match[str]) -> bool:
    """Whether the file lies in the folder in which its agent looks for rules."""
    return "/" in match[0][match.end("folder") :]


def _always_applies(front_matter: Mapping[str, Any]) -> bool:
    return str(front_matter.get("alwaysApply")).lower() == "true"


def _written_patterns(front_matter: Mapping[str, Any]) -> Iterator[str]:
    """People write a list, or one text with commas, and seldom quote either as YAML wants."""
    for key, value in front_matter.items():
        if re.sub("[_-]", "", key.lower()) in _SCOPE_KEYS:
            # Joined first, since YAML cuts `[*.{ts,tsx}]` at the comma in the braces.
            text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
            text = text.partition(" # ")[0].strip()
            text = text[1:-1] if text[:1] + text[-1:] == "[]" else text
            for written in _PATTERN.findall(text):
                if (pattern := written.strip(" \t\"'`")) not in ("", "~", "null"):
                    yield pattern.replace("! ", "!", 1)


def _expanded(pattern: str) -> Iterator[str]:
    """`*.{ts,tsx}` as `*.ts` and `*.tsx`."""
    waiting = [pattern]
    while waiting:
        one = waiting.pop()
        if len(one) <= _LONGEST_EXPANDED and (braces := _BRACES.search(one)):
            before, after = one[: braces.start()], one[braces.end() :]
            waiting += (before + choice.strip() + after for choice in braces[1].split(",")[::-1])
        else:
            yield one


def _within(folder: str, pattern: str) -> str:
    """A package's patterns start at that package, unless they already name it."""
    sign, pattern = "!" * pattern.startswith("!"), pattern.lstrip("!").removeprefix("./")
    if not folder or pattern.lstrip("/").startswith(folder):
        return sign + pattern
    is_a_name = "/" not in pattern.rstrip("/") and pattern != "**"
    return f"{sign}{folder}{'**/' * is_a_name}{pattern.lstrip('/')}"
