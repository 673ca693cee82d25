"""The one Markdown grammar, which reading, lint, rename and the site all use."""

import re
from collections.abc import Sequence
from functools import cache
from html import unescape

from markdown_it import MarkdownIt, rules_inline
from markdown_it.token import Token
from markdown_it.utils import EnvType
from mdit_py_plugins.footnote import footnote_plugin

from kb.errors import UnreadableError
from kb.parse.syntax import html, maths, obsidian
from kb.parse.syntax.admonition import admonition
from kb.parse.syntax.located_link import located
from kb.parse.syntax.stack_trace import stack_trace
from kb.parse.syntax.table import table
from kb.parse.syntax.wiki_link import wiki_link
from kb.text import limits

_INLINE_DEPTH = 20  # each `[` costs this many steps at worst
# Text with no markup but code spans in single backticks, which is read without the parser.
_WORDS_AND_CODE = re.compile(r"(?:[^`*_\[<&\\~=%$]++|`[^`]++`(?!`))*+")
# Text in which every backtick belongs to such a span: no link, HTML or formula can hide one.
_UNHIDDEN_CODE = re.compile(
    r"(?:[^`\[<\\%$]++|`[^`]++`(?!`)|\[[^`\]<\\%$]*+\](?:\([^`()<\\%$\s]*+\)|(?!\()))*+"
)
_CODE_SPAN = re.compile(r"`([^`]+)`")
_INTERRUPTS = ["paragraph", "reference", "blockquote"]
# Words and closed code spans, which can neither hold a link nor change the meaning of one.
_WORDS_BEFORE = re.compile(r"(?:[^\[<#\\`%$ ]*+(?:`[^`]++`(?!`)[^\[<#\\`%$ ]*+)*+ )++")
_WORDS_AFTER = re.compile(r"\]\]([^\[\]()<>#`%$]++)\Z")


def new_parser(depth: int = _INLINE_DEPTH) -> MarkdownIt:
    options = {"maxNesting": depth, "store_labels": True, "inline_definitions": True}
    parser = MarkdownIt("commonmark", options).enable(["table", "strikethrough"])
    parser.use(footnote_plugin, inline=False)
    block, inline = parser.block.ruler, parser.inline.ruler
    block.before("fence", "admonition", admonition, {"alt": [*_INTERRUPTS, "list"]})
    block.at("html_block", html.html_block, {"alt": _INTERRUPTS})
    block.before("html_block", "comment", obsidian.block_comment, {"alt": _INTERRUPTS})
    block.before("html_block", "maths", maths.block_maths, {"alt": _INTERRUPTS})
    block.before("lheading", "stack_trace", stack_trace, {"alt": ["paragraph"]})
    block.at("table", table, {"alt": ["paragraph", "reference"]})
    inline.before("link", "wiki_link", wiki_link)
    inline.at("link", located(rules_inline.link, "[", "link_open"))
    inline.at("image", located(rules_inline.image, "![", "image"))
    inline.at("backticks", located(rules_inline.backtick, "`", "code_inline"))
    inline.at("autolink", located(rules_inline.autolink, "<", "link_open"))
    inline.at("html_inline", html.html_inline)
    inline.push("comment", obsidian.inline_comment)
    inline.push("maths", maths.inline_maths)
    inline.push("tag", obsidian.tag)
    inline.push("highlight", obsidian.highlight)
    return parser


@cache
def _block_parser() -> MarkdownIt:
    return new_parser(limits.MARKDOWN_DEPTH + 2)


@cache
def _text_parser() -> MarkdownIt:
    return new_parser()


@cache
def _link_parser() -> MarkdownIt:
    """The grammar without the rules that can neither hold nor hide a link."""
    rules = ["newline", "emphasis", "strikethrough", "entity", "highlight"]
    return new_parser().disable([*rules, "balance_pairs", "fragments_join"])


def blocks(text: str, env: EnvType) -> list[Token]:
    """Block tokens, with inline content left unparsed."""
    parser = _block_parser()
    env["tags"] = html.last_places(text)
    tokens = parser.block.parse(text, parser, env, []) or []
    for token in tokens:
        # Past its own limit markdown-it drops text without a word.
        if token.level > limits.MARKDOWN_DEPTH:
            raise UnreadableError(
                f"quotes or lists are nested past the limit of {limits.MARKDOWN_DEPTH} levels",
                token.map[0] + 1 if token.map else 1,
            )
    return tokens


def linking_part(content: str) -> tuple[int, str]:
    """`content` without the words around its links, and how many characters went in front."""
    before, after = _WORDS_BEFORE.match(content), _WORDS_AFTER.search(content)
    start = before.end() if before else 0
    return start, content[start : after.start(1) if after else None]


def link_tokens(content: str, env: EnvType) -> list[Token]:
    """The links, images, tags and HTML in `content`, among other tokens."""
    parser = _link_parser()
    return parser.inline.parse(content, parser, env, [])


def code_spans(content: str) -> list[tuple[int, str]]:
    """The offset and the text of each code span in inline Markdown."""
    if _UNHIDDEN_CODE.fullmatch(content):
        return [(span.start(), _code(span)) for span in _CODE_SPAN.finditer(content)]
    tokens = link_tokens(content, {})
    return [(t.meta["at"], t.content) for t in tokens if t.type == "code_inline"]


def _code(span: re.Match[str]) -> str:
    code = span[1].replace("\n", " ")
    return code[1:-1] if code[0] == " " == code[-1] and code.strip() else code


def plain_text(content: str, dialect: str = "") -> str:
    """Inline Markdown as the words that a reader sees, on one line."""
    if not _WORDS_AND_CODE.fullmatch(content):
        parser = _text_parser()
        content = text_of(parser.inline.parse(content, parser, {"dialect": dialect}, []))
    elif "`" in content:
        content = _CODE_SPAN.sub(_code, content)
    return " ".join(content.split())


def text_of(tokens: Sequence[Token]) -> str:
    parts = []
    for token in tokens:
        if token.type == "wiki_link":
            parts.append(token.meta["label"] or token.meta["name"] or token.meta["anchor"])
        elif token.type == "maths":
            parts.append(maths.tex_of(token.content))
        elif token.type == "html_inline":
            parts.append(" " if html.tag_name(token.content) == "br" else _code_in(token.content))
        elif token.type.endswith("break"):
            parts.append(" ")
        elif token.type != "comment":
            parts.append(token.content)
    return "".join(parts)


def _code_in(tag: str) -> str:
    """`<code>…</code>` is one token, words and all. Other HTML tokens have no words."""
    if html.tag_name(tag) not in ("code", "pre"):
        return ""
    return unescape(re.sub(r"<[^<>]*>", "", html.with_text_escaped(tag)))
