"""Making a sentence fit without breaking it off."""

import re

from kb.text.names import clipped

_ASIDE = re.compile(r"(?<=\S) \((?:[^()]|\([^()]{0,200}\)){1,300}\)")
# What follows one of these adds a reason or a detail. A condition, as after `unless`, is not one.
_AFTERTHOUGHT = re.compile(
    r"; | [–—] |—|\. |,? (?:so that|because|to (?:avoid|prevent|ensure)|rather than|otherwise) "
    r"|, (?:so|which|since|and|then|including|such as|e\.g\.,?|\w+ing) "
)
_FIRST_CLAUSE = re.compile(
    r"(?i)(?:when|whenever|while|if|before|after|for|since|although) [^,;:]*,"
)
_SHORTEST_SHARE = 0.3  # of the length


def shortened(sentence: str, length: int) -> str:
    """Plain text in at most `length` characters, still a whole statement where that can be done.

    Its remarks in brackets go first, and then its last clauses.
    """
    if len(sentence) <= length:
        return sentence
    sentence = sentence[: 5 * length]
    for aside in sorted(_ASIDE.findall(sentence), key=len, reverse=True):
        if len(sentence) > length:
            sentence = sentence.replace(aside, "", 1)
    # The main clause is still to come after `When …,`, and after a remark between dashes.
    start = opening.end() if (opening := _FIRST_CLAUSE.match(sentence)) else 0
    cuts = _AFTERTHOUGHT.finditer(sentence, start)
    is_paired = sentence.count("—") > 1
    ends = [len(sentence), *(cut.start() for cut in cuts if not (is_paired and "—" in cut[0]))]
    whole = (
        end
        for end in ends
        if _SHORTEST_SHARE * length <= end <= length
        if all(
            sentence.count(a, 0, end) == sentence.count(b, 0, end) for a, b in ("()", "[]", "{}")
        )
        if sentence.count('"', 0, end) % 2 == 0
    )
    return sentence[: max(whole, default=0)] or clipped(sentence, length)
