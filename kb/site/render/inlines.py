"""Inline tokens with their links resolved, and with evidence and bare URLs made into links."""

import re
from collections.abc import Callable
from functools import cached_property
from html import escape, unescape
from typing import TYPE_CHECKING
from urllib.parse import unquote

from markdown_it.token import Token

from kb.model import Note
from kb.parse import markdown
from kb.parse.links import ATTRIBUTE
from kb.parse.records import HTML, MARKDOWN, WIKI, Link
from kb.parse.syntax.html import tag_name, with_text_escaped
from kb.parse.syntax.located_link import is_external, split_destination
from kb.site.contents import html_id
from kb.site.render import media
from kb.site.render.blocks import own_html
from kb.site.render.hrefs import Destination, Destinations
from kb.site.render.sanitise import LINK_SCHEMES
from kb.text.names import fold, issue_label, name_of, stem_of

if TYPE_CHECKING:
    from kb.resolve.evidence import Cited

_CITABLE = re.compile(r"(?:[\w-]+/[\w-]+)?#\d+\b|\b[0-9a-f]{7,40}\b")
_LINE_RANGE = re.compile(r":(\d+(?:-\d+)?)$")
_FRAME_TITLE = re.compile(r"""(?i)\stitle=(["'])([^<>]+?)\1""")
_PICTURE_SCHEMES = re.compile(r"(?i)https?:|data:|//")


def wiki_link_of(token: Token) -> Link:
    return Link(WIKI, token.meta["name"], token.meta["anchor"])


def words_of(token: Token, note: Note | None) -> str:
    """What a wiki-link without a label reads as. A file's name gives way to its note's title."""
    name, anchor = token.meta["name"], token.meta["anchor"]
    if note and name and _is_file_name(name, note):
        name = note.title
    return " › ".join(filter(None, [name, *anchor.lstrip("^").split("#")]))


def _is_file_name(name: str, note: Note) -> bool:
    if " " not in name and re.search("[-_/]", name):
        return True
    is_title = fold(name) in map(fold, (note.title, *note.aliases))
    return not is_title and fold(stem_of(name)) in (fold(stem_of(note.path)), fold(note.id))


def _title(token: Token) -> str:
    return f' title="{escape(str(token.attrs["title"]))}"' if "title" in token.attrs else ""


def _external(url: str, token: Token) -> tuple[str, str]:
    if url.startswith("//") or url.partition(":")[0].lower() in LINK_SCHEMES:
        return f'<a href="{escape(url)}"{_title(token)}>', "</a>"
    # It may be `<std::vector>`, or a path and a line such as `app.py:12`, so it stays text.
    is_autolink = token.markup == "autolink"
    return ("&lt;", "&gt;") if is_autolink else ("", f" (<code>{escape(unquote(url))}</code>)")


def _attached(destination: Destination, label: str, title: str = "") -> str:
    if destination.state != "attachment":
        return ""
    return media.shown(destination.url, name_of(destination.target.file or ""), label, title)


def _opening(destination: Destination, title: str = "") -> tuple[str, str]:
    if destination.url:
        own = ' class="kb-link"' if destination.state == "note" else ""
        return f'<a{own} href="{escape(destination.url)}"{title}>', "</a>"
    if destination.state == "broken":
        return '<span class="kb-broken" title="Nothing has this name">', "</span>"
    return '<span class="kb-private" title="This file is not published">', "</span>"


def _frame_as_link(frame: str) -> str:
    """A frame would run another site's code, and tell that site about each reader."""
    values = {name.lower(): "".join(value) for name, *value in ATTRIBUTE.findall(frame)}
    url, title = unescape(values.get("src", "")), _FRAME_TITLE.search(frame)
    return f'<a href="{escape(url)}">{escape(unescape(title[2]) if title else url)}</a>'


class Inlines:
    """For the text of one note. `inline` renders a label, and `embed` another note."""

    def __init__(
        self,
        note: Note,
        destinations: Destinations,
        inline: Callable[[str], str],
        embed: Callable[[Destination], str],
    ) -> None:
        self._note = note
        self._destinations = destinations
        self._inline = inline
        self._embed = embed

    @cached_property
    def _cited(self) -> dict[str, "Cited"]:
        found = self._destinations.site.workspace.evidence.of(self._note)
        table = {cited.citation.text: cited for cited in found if cited.kind != "issue"}
        issues = (cited for cited in found if cited.kind == "issue")
        return table | {issue_label(cited.name): cited for cited in issues}

    def resolved(self, tokens: list[Token]) -> list[Token]:
        out = []
        closers: list[str] = []  # one for each link that is open here
        for index, token in enumerate(tokens):
            kind, html = token.type, None
            if kind == "wiki_link":
                html = self._wiki_link(token)
            elif kind == "link_open":
                html, closer = self._link(token, tokens[index + 1])
                closers.append(closer)
            elif kind == "link_close":
                html = closers.pop()
            elif kind == "image":
                html = self._image(token, is_in_link=bool(closers))
            elif kind == "tag":
                url = "" if closers else self._destinations.group("tags", fold(token.meta["name"]))
                words = escape(token.content)
                html = f'<a class="kb-tag" href="{url}">{words}</a>' if url else words
            elif kind == "comment" or (kind == "html_inline" and token.content.startswith("<!--")):
                continue
            elif kind == "html_inline":
                token.content = self.raw_html(token.content)
                if re.fullmatch(r"(?i)<a\s[^>]*href[^>]*>", token.content):
                    closers.append("</a>")
                elif token.content.lower() == "</a>" and closers[-1:] == ["</a>"]:
                    closers.pop()
            elif kind in ("code_inline", "text") and not closers:
                html = self._evidence(token)
            out.append(token if html is None else own_html(html, block=False))
        return out

    def _wiki_link(self, token: Token) -> str:
        destination = self._destinations.of_link(self._note, wiki_link_of(token))
        label = token.meta["label"]
        if token.meta["embed"] and destination.state == "note":
            return self._embed(destination)
        if token.meta["embed"]:
            if shown := _attached(destination, label):
                return shown
            label = media.without_size(label)
        opening, closing = _opening(destination)
        note, place = destination.target.note, destination.target.place
        unlabelled = place.text if place and place.last else words_of(token, note)
        words = self._inline(label) if label else escape(unlabelled)
        return opening + words + closing

    def _link(self, token: Token, following: Token) -> tuple[str, str]:
        written = str(token.attrs["href"])
        if is_external(written):
            opening, closing = _external(written, token)
        else:
            opening, closing = _opening(self._local(written), _title(token))
        has_no_words = following.type == "link_close"
        return opening + escape(unquote(written)) * has_no_words, closing

    def _local(self, written: str) -> Destination:
        return self._destinations.of_link(self._note, Link(MARKDOWN, *split_destination(written)))

    def _image(self, token: Token, *, is_in_link: bool) -> str:
        written, label = str(token.attrs["src"]), markdown.text_of(token.children or ())
        if _PICTURE_SCHEMES.match(written):
            return media.from_the_web(written, label, _title(token), is_in_link=is_in_link)
        if is_external(written):
            opening, closing = _external(written, token)
            return opening + escape(label or written) + closing
        destination, words = self._local(written), escape(media.without_size(label))
        if destination.state == "note":
            return f"{self._embed(destination)} {words}".rstrip()
        opening, closing = _opening(destination)
        named = words or escape(name_of(unquote(written)))
        return _attached(destination, label, _title(token)) or opening + named + closing

    def raw_html(self, tag: str) -> str:
        """A note's own HTML with its relative URLs resolved. It is sanitised afterwards."""

        def resolved(attribute: re.Match[str]) -> str:
            name, value = attribute[1].lower(), unescape(attribute[attribute.lastindex or 2])
            if name in ("id", "name"):
                return f' id="{escape(html_id(value))}"'
            if is_external(value):
                return attribute[0]
            found = self._destinations.of_link(self._note, Link(HTML, *split_destination(value)))
            usable = found.url and (name == "href" or found.state == "attachment")
            return f' {name}="{escape(found.url)}"' if usable else ""

        tag = _frame_as_link(tag) if tag_name(tag) == "iframe" else with_text_escaped(tag)
        tag = re.sub(r"<[a-zA-Z][^<>]*>", lambda match: ATTRIBUTE.sub(resolved, match[0]), tag)
        lacks_words = re.match(r"(?i)<img\s", tag) and not re.search(r"(?i)\salt=", tag)
        return f'{tag[:4]} alt="image"{tag[4:]}' if lacks_words else tag

    def _evidence(self, token: Token) -> str | None:
        if token.type == "code_inline":
            numbers = _LINE_RANGE.search(token.content)
            cited = self._cited.get(token.content[: numbers.start()] if numbers else token.content)
            if cited is None:
                return None
            cited = cited._replace(
                citation=cited.citation._replace(lines=numbers[1] if numbers else "")
            )
            return self._linked(cited, f"<code>{escape(token.content)}</code>")
        if self._destinations.site.host is None or not _CITABLE.search(token.content):
            return None
        parts, done = [], 0
        for match in _CITABLE.finditer(token.content):
            if cited := self._cited.get(match[0]):
                parts += [
                    escape(token.content[done : match.start()]),
                    self._linked(cited, escape(match[0])),
                ]
                done = match.end()
        return "".join(parts) + escape(token.content[done:])

    def _linked(self, cited: "Cited", html: str) -> str:
        url = self._destinations.of_evidence(cited)
        own = ' class="kb-link"' if cited.kind == "note" else ""
        return f'<a{own} href="{escape(url)}">{html}</a>' if url else html
