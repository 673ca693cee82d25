"""What the wording of a title or a sentence shows."""

import re
from collections.abc import Iterator, Sequence

from kb.extract.tree.parts import Part
from kb.extract.unfilled import PROMPT
from kb.parse import markdown
from kb.parse.sentences import split as split_sentences
from kb.text.names import without_leading_dash
from kb.text.words import IMPERATIVES

_VERB = re.compile(
    r"(?i)\b(?:is|are|was|were|has|have|does|did|do|can|cannot|must|should|will|may|needs?|never"
    r"|always|not|no|when|before|after|if|only|requires?|fails?|failed|breaks?|means|beats?)\b"
    r"|n['’]t\b|[?≠]|!=|^\W*(?:use|avoid|prefer|keep|check|verify|run|make|read|ask|stop|treat)\b"
)
_ASIDE = re.compile(r"\([^()]{0,200}\)")
_PREAMBLE = re.compile(
    r"(?i)\bthis (?:whole )?(?:file|document|doc|page|log|guide|section|list|directory|folder)\b"
    r"|\b(?:the following|(?:listed|see|are) below|below (?:are|is)|here are|session start)\b"
    r"|^\W*(?:add|append|record|list|document|capture|track|log|update)\b[^.]{0,80}"
    r"\b(?:here|below|corrections?|lessons|learnings)\b"
)
_ANNOUNCEMENT = re.compile(
    r"(?i)[^.:]{0,60}\b(?:lessons|learnings|takeaways|gotchas|pitfalls|things|attempts|approaches"
    r"|rules|principles|insights|mistakes|issues|problems|solutions)\b[^.:]{0,60}[:.]?\W*"
)
_ON_KEEPING_LESSONS = re.compile(r"(?i)\b(?:lessons|learnings|gotchas|correct(?:ions?|s|ed))\b")
_LEANS = re.compile(
    r"(?i)\W*(?:it|its|this|that|these|those|they|their|both|either|neither|otherwise|also|so|but"
    r"|and|then|instead|same|the same|such|here|there|yes|no(?=[.,])|see"
    r"|for example|e\.g|example)\b(?!-)"
)
_STEP = re.compile(r"(?i)\W*(?:step \d|(?:first|then|next|finally|afterwards?),? )")
_CHECK = re.compile(r"(?i)\W*(?:check|verify|ensure|confirm|make sure|try|run|restart|is|are)\b")
_REASON = re.compile(
    r"(?i)\b(?:because|caus(?:ed|ing)|due to|otherwise|so that|to (?:avoid|prevent)|fix(?:e[sd])"
    r"|no longer|previously|used to|failed|broke|crash\w*)\b"
)
_CASE = re.compile(r"(?i)\W{0,4}(?:if|when|whenever|before|after|to|for) ")
_INSTRUCTION = re.compile(
    r"(?i)(?:^\W*|[.,;:—][*_]{0,2}\s[*_]{0,2})(?:\w+ly )?(?:"
    + "|".join(IMPERATIVES)
    + r")(?::$| (?!(?:is|are|was|were|of|has)\b))"
    r"|\b(?:must|should|instead|needs? to|ha(?:ve|s) to)\b"
)
# A rule with no verb of command: `No barrel files`, `Tests go in spec/`, `Named exports only`.
_NORM = re.compile(
    r"(?i)(?:^\W*|[:,] )(?:no|not|only|max|one \w+ per) |\bonly(?:\W*$|[,.;] )|^\W*[❌🚫⛔✅]"
    r"|\b(?:never|always|do not|don['’]t|cannot|required|mandatory|forbidden|preferred|at most"
    r"|not allowed|(?:go(?:es)?|belongs?|stays?) (?:in|into|under|through))\b"
    # Any other verb of command, by the object or adverb after it: `Colocate each test`.
    r"|^\W*(?!(?:in|on|at|for|if|when|from|with|after|before|of|to)\b)"
    r"[a-z]{2,20}(?<!ed)(?<!ing)(?<![^s]s) "
    r"(?:the|an?|all|each|every|any|your|once|first|early|up|out|\w+ly)\b"
)
_REPORT = re.compile(
    r"(?i)^\W*(?:(?:add|creat|updat|upgrad|flagg|review|approv)ed(?! that)"
    r"|found (?:by|in|during))\b|\bsuccessfully\b|\w\W{0,2} [✓✔](?: \(|$)"
    r"|\b(?:implement|complet|identifi|improv|achiev|deliver|standardi[sz])ed\b(?! that)"
)
_PAST = re.compile(
    r"\b(?:was|were|had|did|went|took|ran|broke|got|wrote)\b"
    r"|^\W*(?:\S+ ){1,6}?(?<!\b[Aa] )(?<!\b[Aa]n )(?<!\b[Tt]he )"
    r"[a-z]{2,}[^e\W]ed (?:the|an?|to|that|it)\b"
)
_PRESENT = re.compile(r"(?i)\b(?:is|are|be|has|have|can|cannot|does|do|will|never|always)\b")
_COMMAND = re.compile(
    r"(?i)\W*(?:(?:when|whenever|if|before|after|for) [^,]{1,120}, )?(?:"
    + "|".join(IMPERATIVES)
    + r") (?!(?:is|are|was|were|of|has|it|them|this|that)\b)"
)
_WARNING_IN_CODE = re.compile(
    r"(?im)^[ \t]{0,8}(?:#|//|--) .{0,200}?"
    r"\b(?:error|fail\w*|fix|solution|wrong|bad|never|always|must|not|\w+n['’]t)\b"
)
_COMMENT = re.compile(r"(?m)^[ \t]{0,8}(?:#|//|--) \W{0,3}(?:\d\. )?(\w.{0,200})")
_NEGATION = re.compile(r"(?i)\b(?:no|not|never|avoid|bad|wrong|must|instead)\b|n['’]t\b")
_DONT = re.compile(
    r"(?i)\W*(?:what (?:not to do|to avoid)|don['’]?ts?|do not|never|avoid|wrong)\W*"
)
_MISTAKES = re.compile(r"(?i)\b(?:anti-?patterns|mistakes|to avoid)\b")
_NOT_DOING = re.compile(r"(?i)not \w+ing ")
_PROCEDURE = re.compile(r"(?i)\b(?:steps|checklist|runbook|procedure|recipe|how to)\b")
_BOLD_MARK = re.compile(r"\\.|`[^`]{1,300}`|\*\*")
_REFERENCE = re.compile(
    r"(?:\b[Ii]ssue |[\w.-]{1,80}/[\w.-]{1,80})?#\d+\b|"
    r"\[\[[^\[\]]{0,300}\]\]|\[[^\[\]]{0,300}\]\([^()]{0,300}\)|https?://\S+"
    r"|`[\w./@-]{1,200}[./][\w-]{1,20}/?`"
)
_POINTS_TO_A_NOTE = re.compile(
    r"(?:\W{0,2}[\d-]{10}\W{1,4})?"  # a date
    r"[*_]{0,2}(?:`[^`\s]{1,200}\.md`|[\w.-]{1,80}/[\w./-]{1,200}\.md"
    r"|\[[^\[\]]{1,200}\]\([^()]{1,300}\.md\))"
    r"[*_]{0,2}(?::| [-–—(]|$)"
)
# What a widespread template has its user write where the first attempt worked.
_NO_DEAD_END = re.compile(r"(?i)\W{0,4}direct (?:solution|fix)\W{0,3}:")
_SEE = re.compile(r"(?i)\W{0,4}(?:please )?(?:see|refer to|for (?:more|details|help))\b")
_WORD = re.compile(r"[\u3000-\ud7ff]|[^\W\d_]{2,}")
_IDEOGRAPH = re.compile(r"[\u3040-\u9fff]")  # these scripts put no space between words
_LONGEST_TOPIC, _FEWEST_FOR_A_POINT = 6, 8  # words
_LONGEST_JOTTING = 120  # characters
_READ_AT_MOST = 1000  # characters of a paragraph, which is plenty for its first sentences


def count_words(text: str) -> int:
    return max(len(text.split()), len(_IDEOGRAPH.findall(text)) // 2)


def is_statement(title: str) -> bool:
    """Whether a title says something (`Never retry a POST`) or only names a topic (`Retries`)."""
    title = _ASIDE.sub("", title[:_READ_AT_MOST])
    words = count_words(title)
    return words > _LONGEST_TOPIC or (words > 1 and _VERB.search(title) is not None)


def is_a_claim(title: str) -> bool:
    """Whether a title can be a headline by itself. A question or a long topic cannot."""
    is_title_case = all(word[0].isupper() for word in title.split() if word[3:] and word.isalpha())
    says = _VERB.search(title) is not None or not is_title_case
    return says and is_statement(title) and not title.endswith("?")


def is_heading_like(text: str) -> bool:
    return len(text) < 50 and len(text.split()) <= 3 and not is_statement(text)


def speaks_of_the_file(text: str) -> bool:
    return _PREAMBLE.search(text[:300]) is not None


def is_preamble(text: str) -> bool:
    """Whether a paragraph only announces lessons."""
    is_phrase = text.rstrip("*_").endswith(":") or not _VERB.search(text[:300])
    return speaks_of_the_file(text) or (is_phrase and bool(_ANNOUNCEMENT.fullmatch(text[:300])))


def is_about_lessons(text: str) -> bool:
    return is_preamble(text) or _ON_KEEPING_LESSONS.search(text[:_READ_AT_MOST]) is not None


def leans(text: str) -> bool:
    """Whether a sentence needs the one before it."""
    return _LEANS.match(text[:40]) is not None


def stands_alone(run: Sequence[Part]) -> bool:
    """Whether paragraphs beside a list of lessons are a lesson of their own."""
    text = run[0].text
    is_complete = len(run) > 1 or (len(text) > 60 and not text.endswith(":"))
    return run[0].shape != "code" and is_complete and not leans(text)


def are_steps(parts: Sequence[Part]) -> bool:
    steps = sum(_STEP.match(part.name or part.text[:40]) is not None for part in parts)
    return 3 * steps >= len(parts) and steps > 0


def are_checks(parts: Sequence[Part]) -> bool:
    """Whether these are the things to try for one symptom."""
    return 3 * sum(_CHECK.match(part.text[:40]) is not None for part in parts) >= 2 * len(parts)


def names_a_procedure(title: str) -> bool:
    return _PROCEDURE.search(title) is not None


def is_sentence(text: str) -> bool:
    return text.rstrip("*_").endswith((".", "。")) or len(text) > 60 or bool(_VERB.search(text))


def is_advice(text: str, *, fewest_words: int) -> bool:
    """Whether an item says something itself, and does not point to a page."""
    is_long = len(text.split()) >= fewest_words or len(text) > 80
    is_said = is_long or (is_statement(text) and _VERB.search(text))
    return bool(is_said) and not re.search(r"\]\(|\[\[|\.md\b|://", text)


def instructs(sentence: str) -> bool:
    """Whether a sentence says what to do, and not only how things are."""
    return _INSTRUCTION.search(sentence) is not None


def commands(sentence: str) -> bool:
    """Whether a sentence is a command that needs none before it."""
    return _COMMAND.match(sentence) is not None


def narrates(sentence: str) -> bool:
    """Whether a sentence only tells what once happened."""
    return bool(_PAST.search(sentence)) and not (_PRESENT.search(sentence) or instructs(sentence))


def prescribes(text: str) -> bool:
    """Whether a text instructs, or states a rule in other words."""
    return instructs(text) or _NORM.search(text[:_READ_AT_MOST]) is not None


def is_foreign(text: str) -> bool:
    """Whether a text has letters that English lacks."""
    return any(letter.isalpha() and not letter.isascii() for letter in text[:200])


def makes_a_point(text: str) -> bool:
    """False for a few words of English that neither state nor advise anything."""
    is_short = count_words(text) < _FEWEST_FOR_A_POINT and not is_foreign(text)
    return not is_short or prescribes(text) or _VERB.search(text) is not None


def is_jotting(text: str) -> bool:
    """Whether a short text only reports work done, names a topic, or breaks off."""
    is_topic = text.istitle() and text.count(" ") > 1 and not set(text) & set(":.?!")
    is_idle = is_topic or (_REPORT.search(text) and not _VERB.search(text))
    is_empty = text.endswith(":") or (is_idle and not instructs(text) and not explains(text))
    return len(text) < _LONGEST_JOTTING and bool(is_empty)


def warning_before(said: str, written: str, heading: str) -> str:
    """A word for `said` if it is what not to do, by its ❌ or by the heading above."""
    is_ing_form = said.partition(" ")[0].endswith("ing") and not _VERB.search(said)
    is_mistake = (is_ing_form or _NOT_DOING.match(said)) and _MISTAKES.search(heading)
    if _NEGATION.search(said):  # after `Avoid`, it would be negated twice
        return "Mistake" if is_mistake else ""
    is_forbidden = written.lstrip("*_").startswith(("❌", "🚫", "⛔")) or _DONT.fullmatch(heading)
    return "Avoid" if is_forbidden or is_mistake else ""


def is_worked_example(text: str) -> bool:
    """Whether a comment in code names a fault or a rule, as in a troubleshooting guide."""
    return _WARNING_IN_CODE.search(text) is not None


def comment_in(part: Part) -> str:
    """The first comment in a part's code that gives a command, or else names a fault or a rule."""
    code = (child.text for child in part.children if child.shape == "code")
    comments = [found for text in code for found in _COMMENT.finditer(text)]
    whole = [one for one in comments if len(_WORD.findall(one[1])) > 3 and one[1][-1] != ":"]
    telling = [one for one in whole if commands(one[1])]
    telling += (one for one in whole if is_worked_example(one[0]))
    return telling[0][1].strip() if telling else ""


def poses_a_case(text: str) -> bool:
    """Whether a paragraph is a question, or opens as `If the build fails` does."""
    return text.endswith("?") or _CASE.match(text) is not None


def explains(text: str) -> bool:
    """Whether a summary of a change gives a reason, or says what used to go wrong."""
    return _REASON.search(text[:_READ_AT_MOST]) is not None


def teaches(text: str) -> bool:
    """False for a template's prompt, and for a text that only points elsewhere."""
    if not text or PROMPT.fullmatch(text) or _ASIDE.fullmatch(text.strip("*_")):
        return False
    if _POINTS_TO_A_NOTE.match(text) or _NO_DEAD_END.match(text):
        return False
    words, references = _REFERENCE.subn("", text[:_READ_AT_MOST])
    fewest = 10 if _SEE.match(text) else 0 if instructs(text[:_READ_AT_MOST]) else 2
    return not references or len(_WORD.findall(words)) > fewest


def sentences(text: str) -> Iterator[str]:
    """The first sentences of a paragraph of Markdown, as plain text."""
    text = text[:_READ_AT_MOST]
    for sentence in split_sentences(text):
        marks = [mark for mark in _BOLD_MARK.finditer(sentence) if mark[0] == "**"]
        if len(marks) % 2 and text.count("**") > 1:  # the bold text runs over several sentences
            opens = not sentence[marks[-1].start() - 1 : marks[-1].start()].strip()
            odd = marks[-1] if opens else marks[0]
            sentence = sentence[: odd.start()] + sentence[odd.end() :]
        if plain := without_leading_dash(markdown.plain_text(sentence)):
            yield plain
