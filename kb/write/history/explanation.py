"""Whether a commit message explains a cause, a trap or a reason, and which part of it does."""

import re
from typing import NamedTuple

from kb.extract import leans
from kb.parse.sentences import split as split_sentences
from kb.text.words import LESSON_KINDS
from kb.write.history.message import Paragraph

_ENOUGH = 3.0  # for example a cause, or a fix that tells what happened

# Each kind of wording that explains, with what it counts.
_CUES = {
    "cause": (
        3.0,
        r"""because|caus(?:e|es|ed|ing)|due\ to|turn(?:s|ed)\ out|(?:led|leads?|leading)\ to
        |prevented|result(?:s|ed|ing)\ in|as\ a\ result|otherwise|therefore|hence|^without
        |(?:which|this|that)\ (?:meant|means|made|left)|(?<=,\ )which\ (?!need)\w+ed
        |the\ (?:problem|issue|bug|reason|trouble)\ (?:is|was|here|with)
        |so(?=\ (?!that)(?:\S+\ ){1,6}(?:was|were|never|could|would|had|did|PAST)\b)""",
    ),
    "fault": (
        1.5,
        r"""silently|crash\w*|hangs?|hung|deadlock\w*|race\ condition|racy|leak(?:s|ed|ing)?
        |panic\w*|segfault\w*|overflow\w*|corrupt\w*|wrong(?:ly)?|incorrectly|erroneously
        |accidentally|mistakenly|missing|lacked|unexpectedly|fail(?:s|ed|ing)?|broke|breaks?|broken
        |threw|throws|raised|stale|rejected|rejects|ignored|ignores|lost|loses?|flaky|forever|twice
        |assum(?:ed|es|ption)|never|cannot|(?-i:[A-Z]\w+Error)
        |(?:did|does|do|was|were|could|would|is|are|ca|wo)(?:n['’]t|\ not)""",
    ),
    "contrast": (
        1.0,
        r"""without|but|however|although|despite|even\ (?:though|when|if)|^(?:when|if)
        |only\ (?:when|if|after)|apparently|actually|unfortunately""",
    ),
    "reason": (
        1.0,
        r"""so(?!\ far)|(?:to|this|which)\ (?:avoid|prevent)s?|preventing|avoiding|in\ order\ to
        |since|meaning|instead\ of|rather\ than|requires|expects|must""",
    ),
    "story": (2.0, r"previously|used\ to|was|were|had|would|PAST(?=\ (?:the|an?|in|on|it|its)\b)"),
}
# A verb in the past tense, as opposed to a passive or a sentence that opens with "Added".
_PAST = r"(?<=\w\ )(?<!is\ )(?<!are\ )(?<!be\ )(?<!been\ )(?<!and\ )(?<!also\ )\w+[^e\W]ed"
_CUE = re.compile(
    r"(?ix)\b(?:{})\b".format(
        "|".join(f"(?P<{kind}>{words})" for kind, (_, words) in _CUES.items())
    ).replace("PAST", _PAST)
)
_WHY = re.compile(r"(?i)why|reasons?|rationale|motivation|vulnerability|background|context")
_WHAT = re.compile(r"(?i)summary|description|overview|changes|notes?|what(?: changed)?")
_CHECKS = re.compile(r"(?i)test\w*(?: \w+)?|verif\w+|validation|checklist")
_CHANGE = re.compile(
    r"""(?ix) (?:also\ |this\ (?:commit|change|patch|pr)\ |\w+(?:\(.{1,40}\))?!?:\ )? (?:add|updat
    |remov|renam|implement|refactor|replac|introduc|improv|enhanc|modifi|mov|bump|creat|chang|extract
    |document|verifi|test|ensur|switch|wrap|simplif[yi]|includ|optimi[sz]|us|mak|set|drop|appl[yi]
    |wir|pass|bind|reduc|increas|restor|handl|valida?t|align)
    (?:e|es|ed|s|ped)?\b"""
)
_ROUTINE = re.compile(
    r"""(?ix) ^(?:fixup|squash)! | \bupdate\ (?:the\ )?(?:changelog|release\ notes)
    | ^\W*(?:[\w/-]+(?:\([^)]*\))?:\ *)? (?: bump\b | (?:prepare\ )?(?:release|version)\W+v?\d
      | v?\d+\.\d[\w.-]*$ | (?:update|upgrade)\ (?:dependenc|deps\b|\S+\ (?:from|to)\ v?\d) )
    | ^(?:release|deps|style|\w+\((?:deps|release)[\w-]*\)): """
)
_FIX = re.compile(
    r"(?i)\b(?:(?:bug|hot)?fix(?:e[sd])?|bug|prevent|avoid|stop|don't|work ?around)\b"
)
_MINOR = re.compile(
    r"(?i)^\W*(?:tests?|spec|feat)\b|\b(?:docs?|document\w*|readme|typos?|spelling|coverage"
    r"|unused)\b"
)
_ONLY_REVERTS = re.compile(r"(?i)(?:this )?reverts?\b[^.,]{0,100}\.?")
_FEWEST_WORDS = 5


class Explanation(NamedTuple):
    """A message's paragraphs: the `lesson` that explains, and those before and after it."""

    weight: float
    before: list[Paragraph]
    lesson: list[Paragraph]
    after: list[Paragraph]


def explanation(subject: str, parts: list[Paragraph], *, is_revert: bool) -> Explanation:
    """`lesson` is empty where the message explains too little, or the commit is routine."""
    weights = [_weight(part, is_revert) for part in parts]
    best = max(weights, default=0)
    # A long squash has many cues by its length alone, so its other paragraphs count little.
    weight = best + min((sum(weights) - best) / 3, 1.5)
    is_fix = bool(_FIX.search(subject))
    weight += is_fix - 2 * bool(_MINOR.search(subject))
    if weight < _ENOUGH or best < 2 or (_ROUTINE.search(subject[:200]) and not is_revert):
        return Explanation(weight, parts, [], [])
    weight += 2 * is_fix  # among those that explain enough, a fix teaches more than a feature
    # Messages tell the trouble first, so an early paragraph beats a slightly weightier late one.
    first = next(index for index, own in enumerate(weights) if own >= 0.6 * best)
    end = first + 1
    while end < len(parts) and _goes_on(parts[first:end], parts[end], weights[end]):
        end += 1
    lead, opening = _from_telling_sentence(parts[first])
    lesson = [opening, *parts[first + 1 : end]]
    if _WHY.fullmatch(opening.label) or _WHAT.fullmatch(opening.label):
        lesson = [part._replace(label="") for part in lesson]
    return Explanation(weight, [*parts[:first], *lead], lesson, parts[end:])


def _sentence_weight(sentence: str) -> float:
    """Each kind of cue counts once in full, and a little for each further wording."""
    said: dict[str, set[str]] = {}
    for cue in _CUE.finditer(sentence):
        said.setdefault(cue.lastgroup or "", set()).add(cue[0].lower())
    weights = {kind: _CUES[kind][0] * (1.5 if len(said[kind]) > 1 else 1) for kind in said}
    # "Add a retry so that…" reports a change. What stood in the way says more.
    share = 0.6 if _CHANGE.match(sentence) else 1
    return weights.pop("cause", 0) + share * sum(weights.values())


def _weight(paragraph: Paragraph, is_revert: bool) -> float:
    is_labelled = paragraph.section in LESSON_KINDS
    is_too_short = len(paragraph.text.split()) < _FEWEST_WORDS and not is_labelled
    if paragraph.form == "code" or is_too_short or _CHECKS.fullmatch(paragraph.label):
        return 0
    weights = [_sentence_weight(sentence) for sentence in split_sentences(paragraph.text)]
    weight = max(weights) + min((sum(weights) - max(weights)) / 2, 3)
    if is_labelled:
        return weight + _ENOUGH
    if paragraph.form == "item":
        return weight * (0.5 if len(paragraph.text.split()) < 3 * _FEWEST_WORDS else 0.7)
    if is_revert and not _ONLY_REVERTS.fullmatch(paragraph.text):
        return weight + _ENOUGH  # whatever else a revert says is likely to be its reason
    return weight + 1.5 * bool(paragraph.section == "problem" or _WHY.fullmatch(paragraph.label))


def _goes_on(lesson: list[Paragraph], paragraph: Paragraph, weight: float) -> bool:
    """Whether `paragraph` explains further, or is the code or list that `lesson` leads up to."""
    above = lesson[-1]
    if paragraph.label != above.label:
        return False
    is_next_item = above.form == paragraph.form == "item" and len(lesson) > 1
    explains = paragraph.form == "prose" and lesson[0].form == "prose" and weight >= 1
    return explains or is_next_item or above.text.endswith(":")


def _from_telling_sentence(paragraph: Paragraph) -> tuple[list[Paragraph], Paragraph]:
    """Split off the opening sentences that say little, because the first becomes the headline."""
    sentences = split_sentences(paragraph.text)
    weights = [_sentence_weight(sentence) for sentence in sentences]
    start = next(index for index, weight in enumerate(weights) if weight >= 0.4 * max(weights))
    while start and leans(sentences[start]) and not _CHANGE.match(sentences[start - 1]):
        start -= 1
    if paragraph.section in LESSON_KINDS or "".join(sentences[:start]).count("**") % 2:
        start = 0
    lead = [paragraph._replace(text=" ".join(sentences[:start]))] if start else []
    return lead, paragraph._replace(form="prose", text=" ".join(sentences[start:]))
