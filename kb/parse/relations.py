"""Links in front matter. They are found in the raw lines, which YAML would turn into lists."""

import re
from collections.abc import Iterator

from kb.parse.front_matter import DATE_KEYS, ID_KEYS, FrontMatter, canonical_key
from kb.parse.records import LOOSE, RELATION, Link
from kb.parse.syntax.wiki_link import split_target
from kb.text.lines import Lines
from kb.text.words import STRICT_RELATIONS

# These name or label the note itself, so brackets in them are just text.
_TEXT_KEYS = frozenset(
    (*ID_KEYS, *DATE_KEYS, "title", "aliases", "alias", "branch", "journal", "imported_from")
)
_KEY = re.compile(r"""[ \t]*(?:-[ \t]+)*["']?([^\W\d][\w -]{0,80})["']?(?::(?:\s|$)| = )""")
_BRACKETS = re.compile(r"\[\[([^\[\]\n]+)\]\]")
_COMMENT = re.compile(r"(?:^|[ \t])#[ \t]")
_ITEM = re.compile(r"""[ \t]*(?:"([^"]*)"|'([^']*)'|([^,]+))[ \t]*,?""")
_DASH = re.compile(r"[ \t]*(?:-[ \t]+)?")
_NOTHING = frozenset(("", "~", "null", "none", "n/a", "-", "|", ">", "|-", ">-", "false"))


def read(front: FrontMatter, lines: Lines) -> list[Link]:
    links = []
    keys: list[tuple[int, str]] = []  # the keys that enclose this line, each with its column
    for number, line in enumerate(front.lines, front.first + 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        own = _KEY.match(line)
        margin = own.start(1) if own else len(line) - len(line.lstrip()) + 1
        while keys and keys[-1][0] >= margin:
            keys.pop()
        if own:
            keys.append((margin, canonical_key(own[1])))
        if not keys or keys[-1][1] in _TEXT_KEYS:
            continue
        key = keys[-1][1]
        if "[[" not in line and key not in STRICT_RELATIONS:
            continue
        start = own.end() if own else 0
        comment = _COMMENT.search(line, max(start - 1, line.rfind('"'), line.rfind("'"), 0))
        line = line[: comment.start()] if comment else line
        found = _bracketed(line, start) if "[[" in line else _plain(line, start, key)
        for form, column, at, text in found:
            name, anchor, _, lead = split_target(text)
            if name or anchor:
                offset = lines.starts[number - 1] + at + lead
                links.append(
                    Link(form, name, anchor, number, column + 1, key, offset, offset + len(name))
                )
    return links


def _items(line: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    for item in _ITEM.finditer(line, start, end):
        group = item.lastindex or 3
        yield item.start(group), item[group]


def _bracketed(line: str, start: int) -> Iterator[tuple[str, int, int, str]]:
    for pair in _BRACKETS.finditer(line, start):
        # In quotes, or with a label or an anchor, a comma belongs to one name.
        if re.search("[\"']", line[start : pair.start()][-200:]) or re.search("[|#]", pair[1]):
            yield RELATION, pair.start(), pair.start(1), pair[1]
            continue
        for count, (at, text) in enumerate(_items(line, *pair.span(1))):
            yield RELATION, at if count else pair.start(), at, text


def _plain(line: str, start: int, key: str) -> Iterator[tuple[str, int, int, str]]:
    """Names without brackets, as in `supersedes: old-id` or `related: [a, b]`."""
    dash = _DASH.match(line, start)
    start, end = dash.end() if dash else start, len(line.rstrip())
    if line.startswith("[", start) and line.endswith("]", 0, end):
        start, end = start + 1, end - 1
    for at, text in _items(line, start, end):
        if text.strip().lower() not in _NOTHING and not re.search(r"://|^#|[\[\]]", text):
            certain = key.startswith("supersede") and " " not in text.strip()
            yield RELATION if certain else LOOSE, at, at, text
