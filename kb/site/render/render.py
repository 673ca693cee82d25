"""A note's Markdown as HTML, by the same grammar that reading uses."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from functools import lru_cache
from html import escape, unescape
from typing import Any, NamedTuple

from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from markupsafe import Markup

from kb.model import Note
from kb.parse import markdown
from kb.parse.definitions import Definitions
from kb.parse.entries import read_heading
from kb.parse.records import AnchorPlace
from kb.parse.syntax.maths import tex_of
from kb.resolve.workspace import Workspace
from kb.site.render import anchors, blocks, formulas, media, sanitise
from kb.site.render.grammar import parser
from kb.site.render.hrefs import Destination, Destinations
from kb.site.render.inlines import Inlines, wiki_link_of, words_of
from kb.text import limits
from kb.text.names import clipped, fold

_TAG = re.compile(r"<[^>]*>")
_FOOTNOTE_MARK = re.compile(r"\[\^[^\s\[\]]{1,80}\]")
_MAY_USE_A_DEFINITION = re.compile(r"(?<!\])\](?![\](])")
_BREAKS_AT_EACH_LINE = ("obsidian", "logseq")


class Heading(NamedTuple):
    level: int
    id: str
    text: str


class Rendered(NamedTuple):
    html: Markup
    headings: list[Heading]
    title_id: str  # the id of the opening heading, where the page's own title stands in for it


@lru_cache(maxsize=8)
def _definitions(workspace: Workspace, path: str) -> Definitions:
    return Definitions(workspace.texts.text(path))


class Renderer:
    """Renders for one page. Whatever it returns as `Markup` is safe to put there."""

    def __init__(self, destinations: Destinations) -> None:
        self._destinations = destinations
        self._site = destinations.site
        self._dialect = self._site.workspace.settings.link_dialect
        self._trail: list[tuple[str, AnchorPlace | None]] = []  # the embeds that are being rendered
        self._embeds = 0
        self._has_raw_html = False

    def body(self, note: Note, marks: Mapping[int, str]) -> Rendered:
        """`marks` has, by the first line of a lesson, the HTML of what the page says of it."""
        store, site = self._site.workspace.store, self._site
        first, text = self._filled_text(note)
        env = self._env()
        tokens = self._blocks(note, text, env, store.is_journal_file(note.path))
        ids = {place.line: name for place, name in site.anchors(note).items() if place.level}
        title_id = self._take_title(note, tokens, ids, first)
        _fit_levels(tokens)
        headings = anchors.mark_headings(tokens, ids, first)
        tokens = anchors.mark_blocks(tokens, site.anchors(note), first)
        detail = store.detail(note)
        tokens = anchors.mark_lessons(
            tokens, detail.lessons, site.lesson_anchors(note), marks, first
        )
        self._trail = [(note.id, None)]
        # A link to a section that was left off still leads to this page.
        at_the_top = (f"kb-lesson-{detail.overview.slug}", *ids.values())
        html = "".join(map(anchors.anchor, at_the_top)) + self._html(note, tokens, env)
        contents = [
            Heading(int(opening.tag[1]), str(opening.attrs["id"]), _words(inline.children or []))
            for opening, inline in headings
        ]
        return Rendered(self._safe(html), contents, title_id)

    def fragment(self, note: Note, text: str) -> Markup:
        """A piece of a note, such as a lesson, for another page."""
        self._trail = []
        return self._safe(self._piece(note, text))

    def plain(self, note: Note, text: str, length: int = 10_000) -> str:
        """A paragraph of a note as the words that a reader sees."""
        env = self._env()
        if _MAY_USE_A_DEFINITION.search(text):
            env["references"] = _definitions(self._site.workspace, note.path).references
        tokens = parser().inline.parse(blocks.without_marks(text), parser(), env, [])
        for token in tokens:
            if token.type == "wiki_link":
                label = token.meta["label"]
                label = media.without_size(label) if token.meta["embed"] else label
                target = self._site.workspace.resolver.resolve(note, wiki_link_of(token))
                lesson = target.place.text if target.place and target.place.last else ""
                unlabelled = lesson or words_of(token, target.note)
                token.meta["label"] = markdown.plain_text(label) or unlabelled
            elif token.type == "image":
                token.content = media.without_size(markdown.text_of(token.children or ()))
            elif token.type == "maths":
                token.type, token.content = "text", formulas.in_one_line(token.content)
            elif token.type == "text":
                token.content = _FOOTNOTE_MARK.sub("", token.content)
        return clipped(" ".join(markdown.text_of(tokens).split()), length)

    def with_formulas_read(self, plain: str, text: str) -> str:
        """`plain`, which comes from the Markdown `text`, with its formulas made readable."""
        for token in parser().inline.parse(text, parser(), {}, []) if "$" in text else ():
            if token.type == "maths":
                plain = plain.replace(tex_of(token.content), formulas.in_one_line(token.content))
        return plain

    def _env(self) -> dict[str, Any]:
        return {"dialect": self._dialect}

    def _filled_text(self, note: Note) -> tuple[int, str]:
        """The body's first line, and its text with the sections that nobody filled made blank."""
        workspace = self._site.workspace
        numbered = dict(workspace.texts.numbered_body(note))
        first, last = min(numbered, default=1), max(numbered, default=0)
        for start, end in workspace.store.detail(note).unfilled:
            numbered.update(dict.fromkeys(range(start, end + 1), ""))
        return first, "\n".join(numbered.get(number, "") for number in range(first, last + 1))

    def _take_title(self, note: Note, tokens: list[Token], ids: dict[int, str], offset: int) -> str:
        """Remove an opening heading that repeats the page's title, and return its id."""
        line = self._site.workspace.store.detail(note).title_line
        for index, token in enumerate(tokens):
            if token.type == "heading_open" and token.map and token.map[0] + offset == line:
                if self._repeats_title(note, tokens[index + 1].content):
                    del tokens[index : index + 3]
                    return ids.pop(line, "")
                break
        return ""

    def _repeats_title(self, note: Note, content: str) -> bool:
        text = markdown.plain_text(content)
        is_entry = self._site.workspace.store.part(note) > 0
        same = fold(note.title) in (fold(text), fold(read_heading(text).title or str(note.date)))
        # The title is plain text, so a heading with a link or a formula says more.
        return (is_entry or same) and not re.search(r"[\[$]", content.replace(text, ""))

    def _blocks(self, note: Note, text: str, env: dict[str, Any], is_part: bool) -> list[Token]:
        if is_part and "]" in text:
            text = _definitions(self._site.workspace, note.path).completed(text)
        return blocks.arranged(markdown.blocks(text + "\n", env))

    def _piece(self, note: Note, text: str) -> str:
        """Headings become bold lines without ids, since the page has an outline of its own."""
        self._embeds += 1
        env = self._env() | {"docId": f"e{self._embeds}"}
        tokens = self._blocks(note, text, env, is_part=True)
        for index, token in enumerate(tokens):
            if token.type.startswith("heading_"):
                tokens[index] = blocks.own_html(
                    "<p><strong>" if token.nesting > 0 else "</strong></p>\n"
                )
        return self._html(note, tokens, env)

    def _html(self, note: Note, tokens: list[Token], env: dict[str, Any]) -> str:
        state = StateCore("", parser(), env, tokens)
        parser().core.process(state)
        inlines = Inlines(note, self._destinations, self._label, self._embed)
        for index, token in enumerate(state.tokens):
            if token.type == "html_block":
                token.content = inlines.raw_html(token.content.lstrip())
                self._has_raw_html = True
            elif token.type == "inline":
                token.children = children = inlines.resolved(token.children or [])
                if "lead" in token.meta:
                    children.insert(0, blocks.own_html(token.meta["lead"], block=False))
                self._has_raw_html |= any(child.type == "html_inline" for child in children)
                if self._dialect in _BREAKS_AT_EACH_LINE and "in_html" not in token.meta:
                    for child in children:
                        child.type = child.type.replace("softbreak", "hardbreak")
                embeds = any(child.content.startswith('<div class="kb-embed') for child in children)
                if embeds and index and state.tokens[index - 1].type == "paragraph_open":
                    closing = blocks.closing_of(state.tokens, index - 1)
                    state.tokens[index - 1].tag = closing.tag = "div"
        return str(parser().renderer.render(state.tokens, parser().options, env))

    def _label(self, text: str) -> str:
        """A link's label, with its code, emphasis and maths, but with no link of its own."""
        kept = ("code_inline", "maths", "em_open", "em_close", "strong_open", "strong_close")
        tokens = [
            token if token.type in kept else Token("text", "", 0, content=markdown.text_of([token]))
            for token in parser().inline.parse(text, parser(), {}, [])
        ]
        inline = Token("inline", "", 0, children=tokens)
        return str(parser().renderer.render([inline], parser().options, {}))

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
        text = self._site.workspace.references.untitled(note, place)
        self._trail.append((note.id, place))
        html = self._piece(note, textwrap.dedent(text))
        self._trail.pop()
        return f'<div class="kb-embed" data-search-exclude><p>{link}</p>\n{html}</div>'

    def _safe(self, html: str) -> Markup:
        # Without HTML from a note, every character has already been escaped.
        cleaned = sanitise.clean(html) if self._has_raw_html else html
        self._has_raw_html = False
        return Markup(formulas.converted(cleaned))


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
