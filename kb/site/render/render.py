"""A note's Markdown as HTML, by the same grammar that reading uses."""

import re
import textwrap
from collections.abc import Sequence
from functools import cache, lru_cache
from html import escape, unescape
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup

from kb.model import Note
from kb.parse import markdown
from kb.parse.definitions import Definitions
from kb.parse.entries import read_heading
from kb.parse.records import Place
from kb.resolve.workspace import Workspace
from kb.site.render import blocks, highlight, sanitise
from kb.site.render.destinations import Destination, Destinations
from kb.site.render.inlines import Inlines, wiki_link_of, words_of
from kb.text import limits
from kb.text.names import clipped, fold

_URL_REST = re.compile(r"://[^\s<>\[\]`\"]*[^\s<>\[\]`\".,;:!?'*_~]")
_TAG = re.compile(r"<[^>]*>")


class Heading(NamedTuple):
    level: int
    id: str
    text: str


class Body(NamedTuple):
    html: Markup
    headings: list[Heading]
    title_id: str  # the id of the opening heading, where the page's own title stands in for it


def _bare_url(state: StateInline, silent: bool) -> bool:
    """As on GitHub. It stops at a bracket or a backtick, so it hides no link that lint sees."""
    if (
        silent
        or state.linkLevel > 0
        or not (rest := _URL_REST.match(state.src, state.pos, state.posMax))
    ):
        return False
    scheme = next((name for name in ("https", "http") if state.pending.endswith(name)), None)
    if scheme is None:
        return False
    url = scheme + rest[0]
    url = url[
        : len(url) - min(max(url.count(")") - url.count("("), 0), len(url) - len(url.rstrip(")")))
    ]
    state.pending = state.pending[: -len(scheme)]
    state.push("link_open", "a", 1).attrs = {"href": state.md.normalizeLink(url)}
    state.push("text", "", 0).content = url
    state.push("link_close", "a", -1)
    state.pos += len(url) - len(scheme)
    return True


def _inline(state: StateCore) -> None:
    for token in state.tokens:
        if token.type == "inline":
            state.env["in_html"] = token.meta.get("in_html", False)
            token.children = state.md.inline.parse(token.content, state.md, state.env, [])


@cache
def _parser() -> MarkdownIt:
    """Finishes what `markdown.blocks` began."""
    parser = markdown.new_parser().disable(["normalize", "block"])
    parser.core.ruler.at("inline", _inline)
    parser.inline.ruler.after("text", "bare_url", _bare_url)
    rules = {
        "own_html": lambda token: token.content,
        "fence": lambda token: highlight.code_block(token.content, token.info),
        "code_block": lambda token: highlight.code_block(token.content, ""),
        "table_open": lambda token: '<div class="kb-table" tabindex="0"><table>\n',
        "table_close": lambda token: "</table></div>\n",
        "definition": lambda token: "",
        "comment": lambda token: "",
    }
    for name, rule in rules.items():
        parser.add_render_rule(name, lambda _, tokens, index, *rest, rule=rule: rule(tokens[index]))
    return parser


@lru_cache(maxsize=8)
def _definitions(workspace: Workspace, path: str) -> Definitions:
    return Definitions("\n".join(workspace.texts.lines(path)))


class Renderer:
    """Renders for one page. Whatever it returns as `Markup` is safe to put there."""

    def __init__(self, destinations: Destinations) -> None:
        self._destinations = destinations
        self._site = destinations.site
        self._trail: list[tuple[str, Place | None]] = []  # the embeds that are being rendered
        self._embeds = 0
        self._has_raw_html = False

    def body(self, note: Note) -> Body:
        workspace = self._site.workspace
        detail = workspace.store.detail(note)
        numbered = dict(workspace.texts.numbered_body(note))
        first = min(numbered, default=1)
        lines = [numbered.get(number, "") for number in range(first, max(numbered, default=0) + 1)]
        env: dict[str, Any] = {}
        is_part = workspace.store.is_journal_file(note.path)
        tokens = self._blocks(note, "\n".join(lines), env, is_part)
        ids: dict[tuple[int, bool], str] = {}
        for place, name in self._site.anchors(note).items():
            if place.level or place.name.startswith("^"):
                ids[place.line, bool(place.level)] = name
        title_id, headings = "", []
        for index, token in enumerate(tokens):
            line = token.map[0] + first if token.map else 0
            if token.type == "heading_open" and (name := ids.get((line, True), "")):
                if line == detail.title_line and self._repeats_title(note, tokens[index + 1]):
                    title_id = name
                    tokens[index : index + 3] = [blocks.own_html("")] * 3
                else:
                    token.attrSet("id", name)
                    headings.append((token, tokens[index + 1]))
            elif token.type == "inline" and (name := ids.pop((line, False), "")):
                blocks.add_anchor(token, name)
        _fit_levels(tokens)
        lessons = detail.lessons
        tokens = blocks.mark_lessons(tokens, lessons, self._site.lesson_anchors(note), first)
        self._trail = [(note.id, None)]
        html = self._safe(self._html(note, tokens, env))
        contents = [
            Heading(int(opening.tag[1]), str(opening.attrs["id"]), _words(text.children or []))
            for opening, text in headings
        ]
        return Body(html, contents, title_id)

    def fragment(self, note: Note, text: str) -> Markup:
        """A piece of a note, such as a lesson, for another page."""
        self._trail = []
        return self._safe(self._piece(note, text))

    def plain(self, note: Note, text: str, length: int = 10_000) -> str:
        """A line of a note as plain words, with no name of a draft in it."""
        parser = _parser()
        tokens = parser.inline.parse(text, parser, {}, [])
        for token in tokens:
            if token.type == "wiki_link" and not token.meta["label"]:
                token.meta["label"] = words_of(
                    token, self._destinations.peek(note, wiki_link_of(token))
                )
        return clipped(" ".join(markdown.text_of(tokens).split()), length)

    def _repeats_title(self, note: Note, inline: Token) -> bool:
        text = markdown.plain_text(inline.content)
        is_entry = self._site.workspace.store.part(note) > 0
        same = fold(note.title) in (fold(text), fold(read_heading(text).title or str(note.date)))
        return (is_entry or same) and "[" not in inline.content.replace(text, "")

    def _blocks(self, note: Note, text: str, env: dict[str, Any], is_part: bool) -> list[Token]:
        if is_part and "]" in text:
            text = _definitions(self._site.workspace, note.path).completed(text)
        return blocks.arranged(markdown.blocks(text + "\n", env))

    def _piece(self, note: Note, text: str) -> str:
        """Headings become bold lines without ids, since the page has an outline of its own."""
        self._embeds += 1
        env: dict[str, Any] = {"docId": f"e{self._embeds}"}
        tokens = self._blocks(note, text, env, is_part=True)
        for index, token in enumerate(tokens):
            if token.type.startswith("heading_"):
                tokens[index] = blocks.own_html(
                    "<p><strong>" if token.nesting > 0 else "</strong></p>\n"
                )
        return self._html(note, tokens, env)

    def _html(self, note: Note, tokens: list[Token], env: dict[str, Any]) -> str:
        parser = _parser()
        state = StateCore("", parser, env, tokens)
        parser.core.process(state)
        inlines = Inlines(note, self._destinations, self._label, self._embed)
        for index, token in enumerate(state.tokens):
            if token.type == "html_block":
                token.content = inlines.raw_html(token.content)
                self._has_raw_html = True
            elif token.type == "inline":
                children = inlines.resolved(token.children or [])
                self._has_raw_html |= any(child.type == "html_inline" for child in children)
                lead = (
                    [blocks.own_html(token.meta["lead"], block=False)]
                    if "lead" in token.meta
                    else []
                )
                token.children = lead + children
                embeds = any(child.content.startswith('<div class="kb-embed') for child in children)
                if embeds and index and state.tokens[index - 1].type == "paragraph_open":
                    state.tokens[index - 1].tag = state.tokens[index + 1].tag = "div"
        return str(parser.renderer.render(state.tokens, parser.options, env))

    def _label(self, text: str) -> str:
        parser = _parser()
        tokens = parser.inline.parse(text, parser, {}, [])
        kept = ("code_inline", "em_open", "em_close", "strong_open", "strong_close")
        return "".join(
            parser.renderer.render(
                [token.copy(type="inline", children=[token])], parser.options, {}
            )
            if token.type in kept
            else escape(markdown.text_of([token]))
            for token in tokens
        )

    def _embed(self, destination: Destination) -> str:
        note, place = destination.target.note, destination.target.place
        assert note is not None
        link = f'<a class="kb-link" href="{escape(destination.url)}">{escape(note.title)}</a>'
        if not self._trail:  # a fragment in a list stays short
            return link
        notice = ""
        if destination.target.broken_anchor:
            notice = "it has no such section"
        elif (note.id, place) in self._trail:
            notice = "it would embed itself, in a cycle"
        elif len(self._trail) > limits.EMBED_DEPTH or self._embeds >= limits.EMBEDS_PER_PAGE:
            notice = "the limit on embeds is reached"
        if notice:
            return f'<span class="kb-notice">{link} is not embedded here: {notice}.</span>'
        workspace = self._site.workspace
        title_line = workspace.store.detail(note).title_line
        text = "\n".join(
            line
            for number, line in workspace.references.section(note, place)
            if number != title_line
        )
        self._trail.append((note.id, place))
        html = self._piece(note, textwrap.dedent(text))
        self._trail.pop()
        return f'<div class="kb-embed" data-pagefind-ignore><p>{link}</p>\n{html}</div>'

    def _safe(self, html: str) -> Markup:
        # Without HTML from a note, every character has already been escaped.
        cleaned = sanitise.clean(html) if self._has_raw_html else html
        self._has_raw_html = False
        return Markup(cleaned)


def _fit_levels(tokens: Sequence[Token]) -> None:
    """The page's title is its only first-level heading, and its sections are the second level."""
    headings = [token for token in tokens if token.type.startswith("heading_")]
    shift = min((int(token.tag[1]) for token in headings), default=2) - 2
    for token in headings:
        token.tag = f"h{min(int(token.tag[1]) - shift, 6)}"


def _words(tokens: Sequence[Token]) -> str:
    parts = (
        unescape(_TAG.sub("", token.content))
        if token.type == "own_html"
        else markdown.text_of([token])
        for token in tokens
    )
    return " ".join("".join(parts).split()).rstrip(":")
