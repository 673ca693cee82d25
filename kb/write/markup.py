"""Writing Markdown in which other people's words stay words."""

import re
from collections.abc import Sequence

from kb.parse import outline

_CODE_OR_SPECIAL = re.compile(
    r"(?P<code>(?<!`)(?P<ticks>`{1,2})[^`]{1,300}(?P=ticks)(?!`))"
    r"|\\(?![^\W_])|[\[\]<`*]|(?<![^\W_])_|_(?![^\W_])|(?<!\S)#(?=[\d_/-]{0,40}[^\W\d])"
    r"|%(?=%)|~(?=~)|=(?==)"
    r"|&(?=#?\w{1,30};)|\$(?=.{0,300}\$)|(?<!\S)\^(?=[\w-]+$)|\{(?=:? ?#)"
)
# `**kwargs`, `2 ** n` and `src/**/a/**` are not bold.
_BOLD_CODE_OR_SPECIAL = re.compile(
    r"(?<![\w*/])\*\*(?![\s*/])(?P<bold>(?:`[^`]{1,300}`|[^*`]|\*(?!\*)){1,500})(?<![\s/(])"
    rf"\*\*(?![\w*/])|{_CODE_OR_SPECIAL.pattern}"
)
_CLOSING_UNDERSCORE = re.compile(r"_(?![^\W_])")
_OPENS_BLOCK = re.compile(r"^(?:\d+(?=[.)](?: |$))|(?=>|[-+#]+(?: |$)|!!!|\?\?\?))")
_BLOCK_ENDS = (
    (re.compile(r"\s*(`{3,}|~{3,})"), r"\1"),
    (re.compile(r"(?i)\s*<(pre|script|style|textarea)\b"), r"</\1>"),
    (re.compile(r"\s*<!--"), "-->"),
    (re.compile(r"\s*%%"), "%%"),
)


def escaped(text: str) -> str:
    """One line of Markdown that shows `text`, and in which only `code` is markup."""
    return _as_line(text, _CODE_OR_SPECIAL)


def with_bold(text: str) -> str:
    """Like `escaped`, but `**bold**` text stays bold."""
    return _as_line(text, _BOLD_CODE_OR_SPECIAL)


def _as_line(text: str, special: re.Pattern[str]) -> str:
    can_close = _CLOSING_UNDERSCORE.search(text)  # without one, `_name` starts no emphasis

    def safe(match: re.Match[str]) -> str:
        if bold := match.groupdict().get("bold"):
            return f"**{_CODE_OR_SPECIAL.sub(safe, bold)}**"
        is_harmless = match["code"] or (match[0] == "_" and not can_close)
        return match[0] if is_harmless else "\\" + match[0]

    line = special.sub(safe, " ".join(text.split()))
    return _OPENS_BLOCK.sub(lambda match: match[0] + "\\", line)


def _ticks_for(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def code(text: str) -> str:
    text = " ".join(text.splitlines())
    ticks = _ticks_for(text, 1)
    return f"{ticks} {text} {ticks}" if len(ticks) > 1 else f"`{text}`"


def fenced(text: str, language: str = "") -> str:
    ticks = _ticks_for(text, 3)
    return f"{ticks}{language}\n{text}\n{ticks}"


def listed(items: Sequence[str], most: int | None = None) -> str:
    """A list of the first `most` items, and a count of the rest. An item may have several lines."""
    lines = ["- " + re.sub(r"\n(?=.)", "\n  ", item) for item in items[:most]]
    if left := len(items) - len(lines):
        lines.append(f"- and {left} more")
    return ("\n\n" if any("\n\n" in line for line in lines) else "\n").join(lines)


def closed(text: str) -> str:
    """`text` with an open fence, tag or comment ended, so that it does not swallow what follows."""
    lines = text.split("\n")
    # Whatever holds the added line is still open. A `%%` is a comment only if another follows.
    last = outline.read(text + "\n\nend%%", {})[-1]
    if last.line <= len(lines):
        for opening, end in _BLOCK_ENDS:
            if match := opening.match(lines[last.line - 1]):
                return f"{text}\n{match.expand(end)}"
    return text


def with_headings_from(level: int, text: str) -> str:
    """`text` with its headings moved up or down, so that the highest has this level."""
    lines = text.split("\n")
    headings = [block for block in outline.read(text, {}) if block.level > 0]
    shift = level - min((block.level for block in headings), default=level)
    for block in reversed(headings if shift else []):
        words = " ".join(block.content.split("\n"))
        lines[block.line - 1 : block.last] = [f"{'#' * min(block.level + shift, 6)} {words}"]
    return "\n".join(lines)


def with_labels(text: str) -> str:
    """`text` with bold labels in place of its headings, so that it can stand in a list item."""
    lines = text.split("\n")
    for block in reversed(outline.read(text, {})):
        if block.level > 0:
            lines[block.line - 1 : block.last] = [f"**{' '.join(block.content.split())}:**", ""]
    return re.sub(r"(?<=:\*\*\n\n)\n", "", "\n".join(lines))
