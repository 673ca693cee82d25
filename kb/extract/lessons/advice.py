"""What a lesson tells its reader to do, in up to three of its own sentences."""

import re
from itertools import islice

from kb.extract.lessons import prose, wording
from kb.extract.tree.parts import Part
from kb.text.names import clipped, slug

_MOST_READ = 12  # sentences
_MOST_SENTENCES = 3
_LONGEST = 360  # characters
_COLON_BEFORE_A_SENTENCE = re.compile(r":(?=\n[A-Z][a-z ])")  # it announced code
_ENDS = (".", "!", "?", ":", ";", "。", "！", "？", "：")


def of(part: Part | None) -> str:
    """From the first sentence that instructs, or else from the start. The text is plain."""
    if part is None:
        return ""
    part = part.first("lesson", "fix", "decision") or part
    paragraphs = [part] if part.shape == "paragraph" else wording.paragraphs(part, whole=True)
    said = list(islice((s for one in paragraphs for s in wording.sentences(one)), _MOST_READ))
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


def beside(headline: str, advice: str) -> str:
    """`advice`, or nothing if the headline holds all of it."""
    return "" if len(advice) <= len(headline) + 2 and slug(advice) in slug(headline) else advice
