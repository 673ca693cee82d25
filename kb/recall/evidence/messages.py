"""What an error or a log says, without where and when it happened."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from kb.recall import vocabulary
from kb.text import terms
from kb.text.lines import without_colour
from kb.text.names import is_identifier
from kb.text.secrets import masked
from kb.text.words import SURE_EXTENSIONS

_LONGEST_LINE = 1000
_MOST_LINES = 1000
# Lines that differ only in such numbers count as one. Three digits may be a status, such as 404.
_COUNTER = re.compile(r"(?<![^\W_])(?:\d\d?|\d{4,})(?![^\W_])")
_QUOTED = re.compile(r"""(?<!\w)['"`‘“][^'"`‘“’”]{1,80}['"`’”]""")
_ALARM = re.compile(
    r"error|exception|fail|fatal|panic|denied|refused|cannot|can't|could not|couldn't|unable"
    r"|not found|no such|undefined|invalid|unexpected|timed? ?out|abort|segmentation|missing"
    r"|exceeded|not (?:defined|supported|allowed|a function)"
)
_FRAME_LINE = re.compile(r"""\s*(?:File "|at \S.*:\d+|Traceback |During handling|[\^~ ]+$)""")
_FRAME = re.compile(
    r'(?m)File "([^"\n]+)", line \d+|^[ \t]*at (?:[^\n(]*\()?([^\s()]+?):\d+(?::\d+)?\)?$'
)
_LIBRARY = re.compile(r"-packages/|node_modules/|/lib/python|^node:|^<")
# What a runner puts before each line: a job and a step, a service, a time, a level or a thread.
_PREFIX = re.compile(
    r"^(?:[^\t]{1,80}\t|\[[^\]]{1,60}\]:?|[\w.-]{1,60} +\| |#+\d*|\d[\d:.,/TZ+-]{7,40} |E  | )++"
)
_CLAUSE = re.compile(r"(?<=[:\]]) | - ")
# Where and when it happened differs between two meetings with one error.
_CIRCUMSTANCE = re.compile(
    r"0x[0-9a-f]+|\d{4}[-/]\d\d[-/]\d\d(?:T[\d:.+Z-]*)?|\d\d:\d\d:\d\d[\d.,]*|\bline \d+"
    r"|(?<![\w./\\@-])[\w./\\@-]{1,300}\.[a-z]{1,5}(?:(?::\d+){1,2}|\(\d+,\d+\))"
    r"|(?<![\w/.@])(?:[A-Z]:)?[/\\](?:[\w.@-]+[/\\])+"
)
_FILE = re.compile(
    rf"(?<![\w./\\@-])[\w./\\@-]{{1,300}}\.(?:{'|'.join(SURE_EXTENSIONS)})\b(?![.(]\w?)"
)
_EXCEPTION_NAME = re.compile(r"[A-Z][a-z]+(?:[A-Z][a-z]+){0,2}(?:Error|Exception|Warning)")
# Compilers, interpreters and shells say these about any program.
_STOCK = frozenset(
    map(
        vocabulary.term_of,
        """
    error exception warning warn info debug failed failure fatal panic traceback recent call last
    most exit code status command object attribute type value key index name module named defined
    file directory found find cannot can could unable invalid unexpected expected got line errno
    none nonetype null nil undefined true false string str int returned raise assert assertion
    runtime import argument missing required property read test passed err npm bash sh python node
    go process function use unused too many variable declared declaration assigned never method
    field package resolve story token syntax range list item number operand unsupported given takes
    positional keyword callable exist open build compile run script uncaught unknown""".split(),
    )
)


class Word(NamedTuple):
    """`term` is a file's name for a path, and so never a term of the index."""

    term: str
    is_stock: bool  # a file, a number, or a word that any error has
    is_name: bool  # an identifier or an error code


class Message(NamedTuple):
    words: list[Word]
    starts: list[int]  # where in `words` each clause begins, as after `TypeError:`
    values: set[str]  # the terms of its identifiers, and of what it has in quotes
    is_alarm: bool  # it reads as an error, or is all that was given


def messages(log: str) -> tuple[list[Message], str]:
    """The lines that may say what went wrong, and a remark if not all were read.

    Lines that read as errors come first, the last of them first.
    """
    stripped = (line.strip()[:_LONGEST_LINE] for line in without_colour(log).splitlines())
    alike = {
        _COUNTER.sub("0", line): line for line in stripped if line and not _FRAME_LINE.match(line)
    }
    lines = list(reversed(alike.values()))
    alarms = {line: len(lines) <= 2 or bool(_ALARM.search(line.lower())) for line in lines}
    read = sorted(lines, key=lambda line: not alarms[line])[:_MOST_LINES]
    found: dict[tuple[Word, ...], Message] = {}
    for written in read:
        line = masked(written)  # as the notes are, so that one which quotes it still matches
        clauses = [list(words_of(part)) for part in _CLAUSE.split(_PREFIX.sub("", line) or line)]
        if words := [word for clause in clauses for word in clause]:
            starts = list(accumulate(map(len, clauses[:-1]), initial=0))
            values = {word.term for quoted in _QUOTED.findall(line) for word in words_of(quoted)}
            values |= {word.term for word in words if word.is_name}
            found.setdefault(tuple(words), Message(words, starts, values, alarms[written]))
    remark = f"read {len(read):,} of the log's {len(lines):,} distinct lines, errors first"
    return list(found.values()), remark if len(read) < len(lines) else ""


def words_of(text: str) -> Iterator[Word]:
    """The same for an error and for a note that quotes it."""
    text = _CIRCUMSTANCE.sub(" ", text)
    position = 0
    for file in _FILE.finditer(text):
        yield from _words(text[position : file.start()])
        yield Word(re.split(r"[/\\]", file[0])[-1].lower(), True, False)
        position = file.end()
    yield from _words(text[position:])


def _words(text: str) -> Iterator[Word]:
    for word in terms.words(text):
        if not word.isascii() and len(parts := terms.word_terms(word)[0]) > 1:
            yield from (Word(part, False, False) for part in parts)  # a script without spaces
        elif (term := vocabulary.term_of(word)) and not (word.isdigit() and len(word) != 3):
            is_kind = bool(_EXCEPTION_NAME.fullmatch(word)) and _is_stock_kind(word)
            is_stock = is_kind or term in _STOCK or not vocabulary.is_telling(term)
            is_code = len(word) > 4 and word.isupper() and not word.isalpha()
            yield Word(term, is_stock, not is_stock and (is_code or is_identifier(word)))


def _is_stock_kind(name: str) -> bool:
    import builtins

    return hasattr(builtins, name) or _STOCK.issuperset(terms.word_terms(name)[0])


def innermost_file(log: str) -> str | None:
    """The project's own file in which a traceback broke. Every traceback passes through main."""
    frames = _FRAME.findall(without_colour(log[-20_000:]).replace("\\", "/"))
    is_python = bool(frames and frames[0][0])  # Python prints the innermost frame last
    paths = (python or other for python, other in (frames[::-1] if is_python else frames))
    return next((path for path in paths if not _LIBRARY.search(path)), None)
