"""A commit message as paragraphs, less its trailers and boilerplate.

A message is plain text, not Markdown. Only its lists, code, labels and bold text are kept as such.
"""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from kb.text.stop_words import STOP_WORDS
from kb.text.words import Vocabulary
from kb.write.markup import escaped, fenced, with_bold

# The kinds of section, as `Vocabulary` names them, that an entry has a heading for.
HEADINGS = {
    "problem": "Problem",
    "dead-end": "What Didn't Work",
    "root-cause": "Root Cause",
    "fix": "Solution",
    "lesson": "Key Insight",
    "next": "Next",
}

_REFERENCE = r"(?:[\w./-]{0,80}\#\d+|[A-Z]{2,10}-\d+|https?://\S+|[0-9a-f]{7,40}(?:\ \(\".*\"\))?)"
_BOILERPLATE = re.compile(
    rf"""(?ix) \W{{0,4}} (?:
      (?: [a-z-]+[-\ ]by | cc | author | from | reviewers? | subscribers | thanks | credits? ):\ .*
    | (?: thanks(?!\ to\ (?:the|an?|this|that|its|our)\b) | thank\ you
        | kudos | (?:reported|reviewed|suggested|found)\ by ) \b.{{0,100}}
    | (?: (?: (?:fix|close|resolve|ref|reference)(?:e?[sd])? | see(?:\ also)? | issues? | bug | pr
            | link | part\ of | relate[sd](?:\ to)? | pull\ request ) :?\ )?
      (?: \(?{_REFERENCE} [,.)\]*\ ]* (?:(?:and|fixes|closes)\ )? )++
    | (?: generated | made | created | pr\ created\ automatically ) \ (?:with|by)\ \[?(?-i:[A-Z]).*
    | cherry\ picked\ from\ .* | this\ reverts\ (?:commit\ )?[0-9a-f]{{7,}}\.?
    | (?:skip\ ci|ci\ skip)\] | \#\ conflicts: | (?<=\#\t).*
    ) | [-=_*~]{{3,}}"""
)
_TRAILER = re.compile(r"([A-Za-z]+(?:-\w+)+): \S.*")
# A box of a checklist, or nothing but references such as "(#12)".
_EMPTY = re.compile(rf"(?x) \[[\ xX]\]\  | (?: {_REFERENCE} | \W )++ $")
_CREDIT = re.compile(r"(?i)[a-z-]+-by: ")
# What review tools and dependency bots add to a pull request, which a squash then commits: text
# between a pair of comments, or from their opening line to the end.
_BY_PROGRAMS = re.compile(
    r"(?ms)^<!--(?:(?!^<!--).)*?^<!-- *(?:/|end\b|[\w-]+-end\b).*?-->"
    r"|^(?:#* *Summary by \w+$|<h\d>|Bumps (?:\[|the \S+ group)|Dependabot will ).*"
)
_HTML = re.compile(r"</?(?:a|br|details|img|p|picture|source|sub|summary|sup)(?: |/?>|$)")
_COMMENT = re.compile(r"(?ms)^<!--(?:(?!<!--).)*?-->$")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,}(?!.*~))")
_ITEM = re.compile(r"( *)([-*+•]|\d{1,3}[.)]) +(?=\S)")
_HEADING = re.compile(r"#{1,6} +(\S.*)|\*\*([^*]{1,40}?)(:?)\*\*(:?)$")
_LABEL = re.compile(r"[^\w`\"'(\[]{0,6}([^\W\d_][\w '/-]{1,30}?)\*{0,2}:\*{0,2}(?: +(.*))?")
_FULL_LINE = 55  # characters, with the next word; such a line was probably ended by wrapping
_OUTPUT = re.compile(r"Traceback \(most recent|\$ \S|\|.*\|$|diff --git |>")


class Paragraph(NamedTuple):
    """`form` is `prose`, `item` or `code`. `section` is a key of `HEADINGS`, or empty.

    `label` is what the author called the section, and `bullet` is a list item's indented marker.
    """

    form: str
    text: str
    section: str = ""
    label: str = ""
    bullet: str = ""


def paragraphs(body: str, vocabulary: Vocabulary) -> list[Paragraph]:
    found = []
    section = label = ""
    is_run_in = False  # `Cause: …` labels one paragraph, and a label on its own line all below it
    for paragraph in _blocks(body, vocabulary):
        if paragraph.label:
            section, label, is_run_in = paragraph.section, paragraph.label, bool(paragraph.text)
        elif is_run_in and paragraph.form == "prose":
            section = label = ""
        if paragraph.text.strip() and (
            paragraph.form == "code" or not _EMPTY.match(paragraph.text)
        ):
            found.append(paragraph._replace(section=section, label=label))
    return found


def _labelled(line: str, vocabulary: Vocabulary, *, opens: bool) -> Paragraph | None:
    """The paragraph that `line` starts, if it starts with a label. `opens`: after a full stop."""
    if heading := _HEADING.match(line):
        label, text = (heading[1] or heading[2]).strip("*: "), ""
    elif ":" in line[:40] and (match := _LABEL.fullmatch(line)):
        label, text = match[1], match[2] or ""
        if line[: len(line) - len(text)].count("**") % 2:  # the bold text goes on past the label
            text = f"**{text}"
    else:
        return None
    marker = vocabulary.marker(label)
    # `Error: …` is pasted output, and `fix: …` is the subject of a squashed commit.
    if marker and marker.kind in HEADINGS and not (text and label in ("Error", "error", "fix")):
        is_label = opens or not label[0].islower()
        text = " ".join(filter(None, (marker.subtitle, text)))
        return Paragraph("prose", text, marker.kind, label) if is_label else None
    is_short = len(label.split()) <= 2 and label[0].isupper() and not label.endswith(".")
    is_heading = bool(heading and (heading[1] or heading[3] or heading[4]))
    is_label = is_heading or (is_short and (opens or not line[0].isalpha()))
    return Paragraph("prose", text, "", label) if is_label else None


def _goes_on(above: str, line: str, bullets: Counter[str]) -> bool:
    """Whether `line` continues a wrapped sentence, however much it looks like something else.

    `bullets` counts the list markers of the lines around it. One alone is a minus or a plus.
    """
    last_word = above.rpartition(" ")[2]
    is_full = len(above) + len(line.partition(" ")[0]) >= _FULL_LINE
    is_cut_off = is_full or last_word in STOP_WORDS or above.endswith(",")
    if not is_cut_off or above.rstrip("*)").endswith((".", "!", "?", ":")):
        return False
    if item := _ITEM.match(line):
        return bullets[_kind_of(item)] == 1
    starts_anew = line[0].isupper() and _LABEL.fullmatch(line) and last_word not in STOP_WORDS
    return not (starts_anew or _CREDIT.match(line) or _FENCE.match(line) or line.startswith("##"))


def _kind_of(item: re.Match[str]) -> str:
    return item[2][-1]


def _lines(body: str, vocabulary: Vocabulary) -> Iterator[tuple[str, bool]]:
    """Each line that its author wrote, and whether it continues the sentence above it."""
    text = _COMMENT.sub("", _BY_PROGRAMS.sub("", body))
    for _, group in groupby(_without_trailers(text, vocabulary), key=lambda line: not line.strip()):
        lines = list(group)
        bullets = Counter(map(_kind_of, filter(None, map(_ITEM.match, lines))))
        for above, line in pairwise(["", *lines]):
            yield line, bool(line.strip()) and _goes_on(above.strip(), line.strip(), bullets)


def _blocks(body: str, vocabulary: Vocabulary) -> Iterator[Paragraph]:
    """Each paragraph, list item and piece of code, with wrapped lines joined."""
    start, lines = Paragraph("prose", ""), list[str]()
    fence, is_open = "", False

    def finished() -> Paragraph:
        if start.form == "code":
            return start._replace(text=textwrap.dedent("\n".join(lines)).strip("\n"))
        return start._replace(text=" ".join(" ".join([start.text, *lines]).split()))

    for line, goes_on in _lines(body, vocabulary):
        bare, new = line.strip(), None
        is_indented = line.startswith(("    ", "\t"))
        if fence:
            if bare.startswith(fence):
                fence, new = "", Paragraph("prose", "")
            else:
                lines.append(line)
        elif start.form == "code" and (is_indented or not bare or is_open):
            lines.append(line)
            is_open = is_open and bool(bare)
        elif goes_on and start.form != "code" and (start.text or lines):
            lines.append(bare)
        elif opening := _FENCE.match(line):
            fence, new = opening[1], Paragraph("code", "")
        elif not bare or _BOILERPLATE.fullmatch(bare) or _HTML.match(bare):
            new = Paragraph("prose", "")
        elif item := _ITEM.match(line):
            bullet = item[2] if item[2][0].isdigit() else "-"
            new = Paragraph("item", line[item.end() :], bullet=item[1] + bullet)
        elif _OUTPUT.match(bare) or (is_indented and not (start.text or lines)):
            yield finished()
            start, lines, is_open = Paragraph("code", ""), [line], not is_indented
        else:
            above = lines[-1] if lines else start.text
            opens = not above or above.endswith((".", "!", "?"))
            new = None if line[0].isspace() else _labelled(bare, vocabulary, opens=opens)
            if new is None and start.form == "code":
                new = Paragraph("prose", bare)
            elif new is None:
                lines.append(bare)
        if new:
            yield finished()
            start, lines, is_open = new, [], False
    yield finished()


def _without_trailers(body: str, vocabulary: Vocabulary) -> list[str]:
    lines = body.rstrip().split("\n")
    end = len(lines)
    for index in reversed(range(end)):
        line = lines[index].strip()
        trailer = _TRAILER.fullmatch(line)
        if not line:
            end = index
        elif not ((trailer and not vocabulary.marker(trailer[1])) or _BOILERPLATE.fullmatch(line)):
            break
    else:
        end = 0
    return lines[:end]


def as_markdown(parts: Iterable[Paragraph]) -> str:
    """The paragraphs as Markdown that shows their text. A label with no heading leads its text."""
    written = []
    for (section, label), group in groupby(parts, key=lambda part: (part.section, part.label)):
        lead = "" if section or not label else f"{escaped(label)}:"
        for form, run in groupby(group, key=lambda part: part.form):
            if form == "prose":
                first, *rest = (with_bold(part.text) for part in run)
                written += [f"{lead} {first}".lstrip(), *rest]
            elif form == "code":
                written += [lead, *(fenced(part.text) for part in run)]
            else:
                written += [lead, _list(list(run))]
            lead = ""
    return "\n\n".join(filter(None, written))


def _list(items: list[Paragraph]) -> str:
    margin = len(items[0].bullet) - len(items[0].bullet.lstrip())
    lines = []
    for item in items:
        bullet = item.bullet.lstrip()
        is_nested = len(item.bullet) - len(bullet) > margin
        lines.append(f"{'    ' * is_nested}{bullet} {with_bold(item.text)}")
    return "\n".join(lines)
