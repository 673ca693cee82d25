"""A page's HTML as Markdown in the strict form that Python-Markdown and Zensical need.

They want a blank line before a list and four spaces for each level of nesting. Starting from the
rendered page, instead of from the note, gives that however it was written, with links resolved.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator
from html import escape
from html.parser import HTMLParser
from itertools import groupby
from typing import NamedTuple

from kb.parse.syntax.html import BLOCK_TAGS, VOID_TAGS

_BLOCKS = (BLOCK_TAGS - {"picture"}) | {
    "hr",
    "section",
    "article",
    "nav",
    "header",
    "aside",
    "form",
}
_KEPT_AS_HTML = frozenset(
    ["kbd", "sub", "sup", "mark", "del", "s", "ins", "u", "abbr", "small", "video", "audio"]
)
_SPECIAL = re.compile(r"[\\`*_\[\]{}|]")
_BLOCK_START = re.compile(r"(?m)^(?:[-+#=!?:~]|\d+(?=[.)]))")


class Element(NamedTuple):
    tag: str
    attributes: dict[str, str]
    children: list["Element | str"]

    @property
    def classes(self) -> list[str]:
        return self.attributes.get("class", "").split()

    def text(self) -> str:
        return "".join(child if isinstance(child, str) else child.text() for child in self.children)

    def all(self, *tags: str) -> Iterator["Element"]:
        """The nearest descendants with one of these tags."""
        for child in self.children:
            if isinstance(child, Element):
                yield from [child] if child.tag in tags else child.all(*tags)


class _Tree(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open = [Element("div", {}, [])]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        element = Element(tag, {name: value or "" for name, value in attrs}, [])
        if "kb-interactive" not in element.classes:
            self.open[-1].children.append(element)
        if tag not in VOID_TAGS and tag != "input" and len(self.open) < 150:
            self.open.append(element)

    def handle_endtag(self, tag: str) -> None:
        depth = max(
            (i for i, element in enumerate(self.open) if i and element.tag == tag), default=None
        )
        if depth:
            del self.open[depth:]

    def handle_data(self, data: str) -> None:
        self.open[-1].children.append(data)


def from_html(html: str) -> str:
    tree = _Tree()
    tree.feed(html)
    tree.close()
    return _blocks(tree.open[0].children) + "\n"


def _is_block(node: Element | str) -> bool:
    return isinstance(node, Element) and node.tag in _BLOCKS


def _blocks(nodes: Iterable[Element | str]) -> str:
    parts: list[str] = []
    for is_block, run in groupby(nodes, _is_block):
        if is_block:
            parts += [_block(node) for node in run if isinstance(node, Element)]
        else:
            text = re.sub(r"(?m)^ +", "", _inlines(run).strip())
            parts.append(_BLOCK_START.sub(lambda m: "".join(f"&#{ord(c)};" for c in m[0]), text))
    return "\n\n".join(filter(None, parts))


def _indented(text: str) -> str:
    return textwrap.indent(text, "    ")


def _anchor(element: Element) -> str:
    name = element.attributes.get("id")
    return f'<a id="{escape(name)}"></a>' if name else ""


def _block(element: Element) -> str:
    tag, children = element.tag, element.children
    if re.fullmatch(r"h\d", tag):
        name = element.attributes.get("id", "")
        words = " ".join(_inlines(children).split()).replace("#", "\\#").replace("&\\#", "&#")
        named = (
            f"{words} {{#{name}}}" if re.fullmatch(r"[\w-]+", name) else _anchor(element) + words
        )
        return f"{'#' * int(tag[1])} {named}"
    if tag in ("ul", "ol"):
        text = _list(element)
    elif tag == "pre" or "highlight" in element.classes:
        language = next(
            (c.removeprefix("language-") for c in element.classes if c.startswith("language-")), ""
        )
        code = element.text().rstrip("\n")
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
        text = f"{fence}{language}\n{code}\n{fence}"
    elif tag == "blockquote" or "kb-embed" in element.classes:
        text = textwrap.indent(_blocks(children), "> ", lambda line: True)
    elif tag == "details" or "admonition" in element.classes:
        text = _admonition(element)
    elif tag == "table":
        text = _table(element)
    elif tag == "dt":
        text = f"**{_inlines(children).strip()}**"
    else:
        text = "---" if tag == "hr" else _blocks(children)
    return "\n\n".join(filter(None, (_anchor(element), text)))


def _list(element: Element) -> str:
    start = element.attributes.get("start", "1")
    items = []
    for number, item in enumerate(element.all("li"), int(start) if start.isdigit() else 1):
        text = _blocks(item.children)
        # Nothing but text may share the line of the item's mark.
        if not text or re.match(r"```|[-#>|] |\d+\. |[!?]{3}|---", text):
            text = f"&#8203;\n\n{text}".rstrip()
        box = re.match(r"(?:\[[ x]\] )?", text)
        at = box.end() if box else 0
        mark = f"{number}. " if element.tag == "ol" else "- "
        items.append(mark + _indented(text[:at] + _anchor(item) + text[at:]).lstrip())
    return ("\n\n" if any("\n\n" in item for item in items) else "\n").join(items)


def _admonition(element: Element) -> str:
    def is_title(node: Element | str) -> bool:
        return isinstance(node, Element) and (
            node.tag == "summary" or "admonition-title" in node.classes
        )

    title = " ".join(_inlines(filter(is_title, element.children)).split()).replace('"', "&quot;")
    mark = "!!!" if element.tag == "div" else "???+" if "open" in element.attributes else "???"
    style = next(
        (name for name in element.classes if name != "admonition" and name.isalpha()), "note"
    )
    body = _blocks(node for node in element.children if not is_title(node))
    return f'{mark} {style} "{title}"\n\n{_indented(body)}'.rstrip()


def _table(element: Element) -> str:
    rows = [list(row.all("td", "th")) for row in element.all("tr")]
    width = max(map(len, rows), default=0)
    lines = [
        [" ".join(_inlines(cell.children).split()) for cell in row] + [""] * (width - len(row))
        for row in rows
    ]
    if not width:
        return ""
    styles = [cell.attributes.get("style", "") for cell in rows[0]] + [""] * (width - len(rows[0]))
    lines.insert(
        1,
        [":-:" if "center" in style else "--:" if "right" in style else "---" for style in styles],
    )
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _inlines(nodes: Iterable[Element | str]) -> str:
    return "".join(map(_inline, nodes))


def _text(text: str) -> str:
    return _SPECIAL.sub(
        lambda match: "\\" + match[0], escape(re.sub(r"[ \t]*\n\s*", "\n", text), quote=False)
    )


def _url(url: str) -> str:
    return re.sub(r"""[\s()<>"'`\\|{}]""", lambda match: f"%{ord(match[0]):02X}", url)


def _inline(node: Element | str) -> str:
    if isinstance(node, str):
        return _text(node)
    tag, attributes = node.tag, node.attributes
    inner = _inlines(node.children)
    if tag == "code":
        code = " ".join(node.text().split("\n"))
        is_simple = code.strip() and not re.search(r"[`|]|\\$", code)
        inner = f"`{code}`" if is_simple else f"<code>{_text(code)}</code>"
    elif tag in ("strong", "b", "em", "i") and inner.strip():
        mark = "**" if tag in ("strong", "b") else "*"
        inner = (
            f"{mark}{inner}{mark}" if inner == inner.strip(" \n*") else f"<{tag}>{inner}</{tag}>"
        )
    elif tag == "a" and "href" in attributes:
        inner = f"[{inner.strip()}]({_url(attributes['href'])})"
    elif tag == "img" and "src" in attributes:
        inner = f"![{_text(attributes.get('alt', ''))}]({_url(attributes['src'])})"
    elif tag in ("video", "audio") and "src" in attributes:
        inner = f"[{tag}]({_url(attributes['src'])})"
    elif tag in _KEPT_AS_HTML:
        inner = f"<{tag}>{inner}</{tag}>"
    elif tag == "br":
        inner = "<br>"
    elif tag == "input":
        inner = "[x]" if "checked" in attributes else "[ ]"
    elif "kb-broken" in node.classes:
        inner = f"<u>{inner}</u>"
    return _anchor(node) + inner + (" " if tag in _BLOCKS else "")
