"""The sentence that is shown under a backlink."""

from bisect import bisect_right

from kb.model import Note
from kb.parse import sentences, skim
from kb.parse.outline import Block, heading_parts
from kb.site.contents import Site
from kb.site.pages.pages import Writer
from kb.text.names import clipped

_LENGTH = 240
_REACH = 800  # characters of Markdown on each side of the link, which bounds the work for each
_HERE = "\ue000"  # a private-use character that marks the link while its paragraph becomes plain


def sentences_from(site: Site, note: Note) -> dict[str, str]:
    """For each note that `note` links to or mentions, the sentence in which it first does."""
    writer, workspace = Writer(site, site.page_of(note)), site.workspace
    linked = workspace.resolver.targets(note)
    places = [(to.note.id, link.line, link.column) for link, to in linked if to.note]
    mentions = (cited for cited in workspace.evidence.of(note) if cited.kind == "note")
    places += [(cited.name, cited.citation.line, cited.citation.column) for cited in mentions]
    if not places:
        return {}
    lines = dict(workspace.texts.numbered_body(note))
    offset = min(lines, default=1) - 1
    body = [lines.get(number + 1, "") for number in range(offset, max(lines, default=0))]
    blocks = skim.read("\n".join(body), {})
    found: dict[str, str] = {}
    for target, number, column in places:
        if target in found or target == note.id or number not in lines:
            continue
        end = bisect_right(blocks, number - offset, key=lambda block: block.line)
        start = bisect_right(blocks, number - offset - 1, key=lambda block: block.line)
        on_the_line = blocks[min(start, end - 1) : end]  # a table's row has several
        if not on_the_line or on_the_line[-1].kind in ("code", "comment", "definition", "rule"):
            continue
        marked = _marked(on_the_line, number - offset, lines[number], column)
        found[target] = _sentence(writer.renderer.plain(note, marked))
    return found


def _marked(blocks: list[Block], number: int, line: str, column: int) -> str:
    """The Markdown of `blocks`, with a mark where `line` has the link."""
    texts = [heading_parts(b.content)[0] if b.kind == "heading" else b.content for b in blocks]
    own = " · ".join(filter(None, texts)).split("\n")
    index = min(number - blocks[-1].line, len(own) - 1)
    text = own[index].strip()
    start = line.rfind(text)
    # A row's cells have been joined anew, so there the link is found by its first characters.
    at = column - 1 - start if start >= 0 else text.find(line[column - 1 :].partition("\\")[0][:8])
    before, after = [*own[:index][-3:], text[: max(at, 0)]], [text[max(at, 0) :], *own[index + 1 :]]
    return "\n".join(before)[-_REACH:] + _HERE + "\n".join(after[:4])[:_REACH]


def _sentence(text: str) -> str:
    if _HERE not in text:  # it stood in a link's address
        return clipped(text, _LENGTH)
    sentence = next(sentence for sentence in sentences.split(text) if _HERE in sentence)
    before, _, after = sentence.partition(_HERE)
    if len(before) >= _LENGTH // 2:
        before = "…" + before[-_LENGTH // 2 :].partition(" ")[2]
    return clipped(before + after, _LENGTH)
