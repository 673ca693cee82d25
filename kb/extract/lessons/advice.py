"""What a lesson tells its reader to do, in up to three of its own sentences."""

import re
from itertools import islice

from kb.extract.lessons import prose, wording
from kb.extract.tree.parts import Part
from kb.parse.syntax.wiki_link import split_target
from kb.text.names import clipped, name_of, slug, without_date

_MOST_READ = 12  # sentences
_MOST_SENTENCES = 3
_LONGEST = 360  # characters
_COLON_BEFORE_A_SENTENCE = re.compile(r":(?=\n[A-Z][a-z ])")  # it announced code
_WIKI_LINK = re.compile(r"`[^`]{1,300}`|(?<!!)(?<!\]\()\[\[([\w#][^\[\]\n]{0,300})\]\](?!\()")
_ENDS = (".", "!", "?", ":", ";", "。", "！", "？", "：")


def of(part: Part | None, dialect: str) -> str:
    """From the first sentence that instructs, or else from the start. The text is plain."""
    if part is None:
        return ""
    field = part.first("lesson", "fix", "decision")
    part = field if field and any(wording.paragraphs(field)) else part  # a fix may be all code
    paragraphs = [part] if part.shape == "paragraph" else wording.paragraphs(part, whole=True)
    texts = (_WIKI_LINK.sub(lambda link: _words(link, dialect), one.text) for one in paragraphs)
    said = list(islice((s for text in texts for s in wording.sentences(text)), _MOST_READ))
    start = next((index for index, one in enumerate(said) if prose.instructs(one)), 0)
    if start and (prose.leans(said[start]) or said[start - 1].endswith(":")):
        start -= 1
    taken: list[str] = []
    for sentence in said[start : start + _MOST_SENTENCES]:
        if taken and sum(map(len, taken)) + len(sentence) > _LONGEST:
            break
        taken.append(sentence if sentence.endswith(_ENDS) else f"{sentence}.")
    while taken[1:] and taken[-1].endswith((":", "：")):  # it announces what is left out
        taken.pop()
    text = _COLON_BEFORE_A_SENTENCE.sub(".", "\n".join(taken)).replace("\n", " ")
    return clipped(text.rstrip(":;："), _LONGEST)


def _words(link: re.Match[str], dialect: str) -> str:
    """A wiki-link's label, or else the words of the lesson, heading or note that it names."""
    if not link[1]:  # code, where brackets stay as they are
        return link[0]
    name, anchor, label, _ = split_target(link[1], dialect)
    target = anchor if anchor and anchor[0] != "^" else without_date(name_of(name)) or name
    return label or f"“{target.removesuffix('.md').replace('-', ' ')}”"


def beside(headline: str, advice: str) -> str:
    """`advice`, or nothing if the headline holds all of it."""
    return "" if len(advice) <= len(headline) + 2 and slug(advice) in slug(headline) else advice
