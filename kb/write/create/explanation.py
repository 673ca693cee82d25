"""Whether a commit message explains a cause, a trap or a reason, and which part of it does."""

import re
from typing import NamedTuple

from kb.text.words import LESSON_KINDS
from kb.write.create.message import Paragraph

ENOUGH = 3.5  # for example a cause in a fix, or a fault and what it was like before

# Each kind of wording that explains, with what one use of it counts.
_CUES = {
    "cause": (
        2.5,
        r"""because|caus(?:e|es|ed|ing)|due\ to|turn(?:s|ed)\ out|(?:led|leads?|leading)\ to
        |prevented|result(?:s|ed|ing)\ in|as\ a\ result|meaning
        |(?:which|this|that)\ (?:meant|means|made|left)
        |the\ (?:problem|issue|bug|reason|trouble)\ (?:is|was|here|with)
        |otherwise|therefore|hence|since(?=\ (?:the|it|we|they|this|that|there|an?|`))
        |so(?=\ (?:\S+\ ){1,6}(?:was|were|never|could|would|had|did|\w+[^e]ed)\b)""",
    ),
    "fault": (
        1.5,
        r"""silently|crash\w*|hangs?|hung|deadlock\w*|race\ condition|racy|leak(?:s|ed|ing)?
        |panic\w*|segfault\w*|overflow\w*|corrupt\w*|wrong(?:ly)?|incorrectly|erroneously
        |accidentally|mistakenly|missing|lacked|unexpectedly|fail(?:s|ed|ing)?|broke|breaks?|broken
        |threw|throws|raised|stale|rejected|rejects|ignored|ignores|lost|flaky|forever|twice
        |assum(?:ed|es|ption)|never|cannot|(?-i:[A-Z]\w+Error)
        |(?:did|does|do|was|were|could|would|is|are|ca|wo)(?:n['’]t|\ not)""",
    ),
    "contrast": (
        1.0,
        r"""previously|used\ to|was|were|had|would|without|but|however|although|despite
        |even\ (?:though|when|if)|only\ (?:when|if|after)|apparently|actually|unfortunately""",
    ),
    "reason": (
        1.0,
        r"""so(?!\ far)|(?:to|this|which)\ (?:avoid|prevent)s?|preventing|avoiding|in\ order\ to
        |instead\ of|rather\ than|requires|must""",
    ),
}
_CUE = re.compile(
    r"(?ix)\b(?:" + "|".join(f"(?P<{kind}>{words})" for kind, (_, words) in _CUES.items()) + r")\b"
)
_WHY = re.compile(r"(?i)why|reasons?|rationale|motivation|vulnerability|background|context")
_CHECKS = re.compile(r"(?i)test\w*(?: \w+)?|verif\w+|validation|checklist")
_CHANGE = re.compile(
    r"""(?ix) (?:also\ |this\ (?:commit|change|patch|pr)\ |\w+(?:\(.{1,40}\))?!?:\ )? (?:add|updat
    |remov|renam|implement|refactor|replac|introduc|improv|enhanc|modifi|mov|bump|creat|chang|extract
    |document|verifi|test|ensur|switch|wrap|simplif[yi]|includ|optimi[sz]|us|mak|set|drop)
    (?:e|es|ed|s|ped)?\b"""
)
_ROUTINE = re.compile(
    r"""(?ix) \b(?:typos?|spelling|changelog|release\ notes|coverage)\b | ^(?:fixup|squash)!
    | ^\W*(?:[\w/-]+(?:\([^)]*\))?:\ *)? (?: bump\b | (?:prepare\ )?(?:release|version)\W+v?\d
      | v?\d+\.\d[\w.-]*$ | (?:update|upgrade)\ (?:dependenc|deps\b|\S+\ (?:from|to)\ v?\d) )
    | ^(?:release|deps|style|\w+\((?:deps|release)[\w-]*\)): """
)
_FIX = re.compile(
    r"(?i)\b(?:(?:bug|hot)?fix(?:e[sd])?|bug|prevent|avoid|stop|don't|work ?around)\b"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.) (?=[A-Z`])")
_REFERS_BACK = re.compile(r"(?:It|They|Th(?:is|at|ese|ose)|But|However|So|As a result|Otherwise)\b")
_FEWEST_WORDS = 6


class Explanation(NamedTuple):
    """`lesson` is the part of a message that explains, and `rest` is all its other paragraphs."""

    weight: float
    lesson: list[Paragraph]
    rest: list[Paragraph]


def is_routine(subject: str) -> bool:
    """Whether the subject announces a typo, a release or a new version of a dependency."""
    return bool(_ROUTINE.search(subject[:200]))


def _weight(paragraph: Paragraph) -> float:
    if paragraph.form == "code" or _CHECKS.fullmatch(paragraph.label):
        return 0
    if len(paragraph.text.split()) < _FEWEST_WORDS and paragraph.section not in LESSON_KINDS:
        return 0
    cues: dict[str, float] = {}
    for sentence in _SENTENCE_END.split(paragraph.text):
        # "Add a retry so that…" reports a change. What stood in the way says more.
        share = 0.5 if _CHANGE.match(sentence) else 1
        for cue in _CUE.finditer(sentence):
            word = cue[0].lower()
            cues[word] = max(cues.get(word, 0), _CUES[cue.lastgroup or ""][0] * share)
    weight = sum(cues.values())
    if paragraph.section in LESSON_KINDS:
        return weight + ENOUGH
    if paragraph.section == "problem" or _WHY.fullmatch(paragraph.label):
        return weight + 1.5
    return weight * (0.6 if paragraph.form == "item" else 1)


def _is_reason(paragraph: Paragraph) -> bool:
    is_sentence = paragraph.form == "prose" and len(paragraph.text.split()) >= _FEWEST_WORDS - 2
    return is_sentence and not re.match(r"(?i)(?:this )?reverts?\b[^.]*\.?$", paragraph.text)


def explanation(subject: str, parts: list[Paragraph], *, is_revert: bool) -> Explanation:
    """The paragraph that explains most, with its neighbours where they go on explaining."""
    weights = [_weight(part) for part in parts]
    if is_revert:  # whatever a revert says in its own words is the reason for it
        weights = [w + ENOUGH * _is_reason(part) for w, part in zip(weights, parts, strict=True)]
    if not any(weights):
        return Explanation(0, [], parts)
    best = weights.index(max(weights))

    def belongs(index: int) -> bool:
        if not 0 <= index < len(parts) or parts[index].label != parts[best].label:
            return False
        return parts[index].form == parts[best].form == "prose" and weights[index] >= 1.5

    first, end = best, best + 1
    while belongs(first - 1):
        first -= 1
    while belongs(end) or _is_announced(parts, first, end):
        end += 1
    before, opening = _from_first_cue(parts[first])
    # A long squash has many cues by its length alone, so the other paragraphs count little.
    weight = weights[best] + min((sum(weights) - weights[best]) / 2, 2) + bool(_FIX.search(subject))
    lesson = [opening, *parts[first + 1 : end]]
    if _WHY.fullmatch(opening.label):
        lesson = [part._replace(label="") for part in lesson]
    return Explanation(weight, lesson, [*parts[:first], *before, *parts[end:]])


def _is_announced(parts: list[Paragraph], first: int, index: int) -> bool:
    """Whether this paragraph is code, or part of a list, that the text from `first` leads up to."""
    if index == len(parts):
        return False
    above = parts[index - 1]
    is_next_item = above.form == parts[index].form == "item" and index - 1 > first
    return is_next_item or above.text.endswith(":")


def _from_first_cue(paragraph: Paragraph) -> tuple[list[Paragraph], Paragraph]:
    """Split off opening sentences that only report the change: the first becomes the headline."""
    sentences = _SENTENCE_END.split(paragraph.text)
    start = 0
    while start + 1 < len(sentences) and _CHANGE.match(sentences[start]):
        if _CUE.search(sentences[start]) or _REFERS_BACK.match(sentences[start + 1]):
            break
        start += 1
    before = [paragraph._replace(text=" ".join(sentences[:start]))] if start else []
    return before, paragraph._replace(form="prose", text=" ".join(sentences[start:]))
