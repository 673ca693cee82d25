"""The files, commits and issues that a note cites, as written. Code blocks count."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from kb.parse.front_matter import DATE_KEYS, ID_KEYS, FrontMatter, canonical_key
from kb.parse.records import Citation
from kb.text.lines import Lines
from kb.text.words import OTHER_EXTENSIONS, SURE_EXTENSIONS

_ENDINGS = "|".join(sorted({*SURE_EXTENSIONS, *OTHER_EXTENSIONS}, key=lambda e: (-len(e), e)))
# Anchored on the dot, which the regex engine finds far faster than the start of a word.
_FILE_END = re.compile(rf"\.(?:{_ENDINGS})(?![a-zA-Z0-9_(/]|[.-][a-zA-Z0-9])")
_ONLY_AN_ENDING = re.compile(r"(?:\.(?:d|test|spec|stories|min|module|config))?\.\w+")
_PROGRAMS = ("llama.cpp", "whisper.cpp")  # named like files
_BUILD_FILES = re.compile(r"(?:Makefile|Dockerfile|Justfile|Gemfile|Jenkinsfile)(?![\w/]|\.\w)")
# Matched against reversed text. Brackets count only at the start of a name: `app/[id]/page.tsx`.
_PATH_BACKWARD = re.compile(
    r"(?:\]\]?[\w.=-]+\[\[?(?=/)|(?<=/)\)[\w-]+\((?=/)|[\w@+~./\\-]"
    r"|(?<=[0-9A-Fa-f]{2})%)+"
)
# Also reversed: the start of a path with a space, a `$` or the like. It begins after a quote, or
# with a folder that has a slash. Most of what this matches is no path, and then names no file.
_ODD_QUOTED = re.compile(r"[^\n`'\"<>|*=]++(?=[`'\"])")
_ODD_BARE = re.compile(r"[^\s`'\"*]*+(?:(?: [\w&-]++){0,2} (?!\w+\.)(?=\S*/)[^\s`'\"*]++)?")
_ODD = re.compile(r"[ $()\[\]&,!#]|^(?:[~+]|[a-zA-Z]:[/\\])")
_CLOSING_QUOTE = re.compile(r"(?:[:#][\dL:–-]+)?[`'\"]")
_URL_SO_FAR = re.compile(r"[^\s<>\"'`\[\]]*//:")  # also matched against reversed text
# What git writes before the `a/` or `b/` that it puts on a path.
_DIFF_HEADER = re.compile(r"(?:^|[\s`])(?:(?:---|\+\+\+|diff --git(?: \S+)?)[ \t])\"?$")
# A diff's mark, an agent's `@` before a file that it imports, and the first of `A.md/B.md`.
_NO_PART = re.compile(r"^[-+]*(?:@?[\w-]+\.md/|@(?=.*\.md$))?")
_CJK_LEAD = re.compile(r"[\u3000-\u9fff]+(?=[a-zA-Z])")
_RANGE = re.compile(r"(?::|#L|\", line |`?,? \(?lines? )(\d+)(?:[-–]L?(\d+))?")
_FOREIGN = re.compile(r"^(?:~|//|www\.|\w+\.(?:com|org|io|dev|net)/)|site-packages/|node_modules/")
_REMOVAL = re.compile(
    r"(?i)\b(?:delet|remov|renam|(?:un)?mov|dropp|replac|retir|merg|fold|extract|split)"
    r"(?:e|ed|es|ing|al|ion)?\b|\b(?:gone|no longer|formerly|git (?:rm|mv))\b|→|->"
)
_GONE_LIST = re.compile(r"(?i)\W*(?:files? )?(?:deleted|removed|deletions)(?: \w+){0,2}\W*")
_CODE_PATH = re.compile(r"`(\.[\w.-]{2,60}|[\w.@-]{1,80}(?:/[\w.@ -]{1,80}){1,20})`")
_TREE_ROW = re.compile(r"(?m)^([ \t│|]*)(?:[├└]─+|[|`+\\]--+) ?([^\s│├└]+)")
_HEX = re.compile(r"[0-9a-f](?<!\w.)[0-9a-f]{6,39}+\b")  # twice as fast as with a leading `\b`
_DIGITS = re.compile(r"[0-9]")
_COMMIT_WORD = re.compile(r"(?i)\b(?:commits?|rev|revision|sha|revert(?:ed|s)?)\b[\W]{0,6}$")
_OTHER_HEX_WORD = re.compile(
    r"(?i)(?:colou?r|uuid|guid|id|token|key|digest|checksum|md5|sha256|crc\d*|seed|address)\W{1,4}$"
)
_NUMBER = re.compile(r"\d+(?:e\d+)?|ed25519")
_ISSUE = re.compile(r"#([1-9]\d{0,6})(?![\w%]|\.\d|-[a-zA-Z])")
_ISSUE_WORD = re.compile(r"(?i)\b(?:issues?|prs?|mr|bug|ticket|fixes|closes|resolves)\W{0,3}$")
_ORDINAL_WORD = re.compile(
    r"(?i)\b(?:step|rule|item|option|attempt|phase|gate|case|line|row|frame|lesson|try|point|"
    r"priority|number|no|run|round|cause|hypothesis|finding)\.? $"
)
_COLOUR_WORD = re.compile(
    r"(?i)(?:colou?rs?|background|\bbg|fill|stroke|border|solid|shadow|gr[ae]y|hex)\b[^.\n]{0,25}$"
)
_OTHER_PROJECT = re.compile(r"(?<![\w/.-])[\w-]+/[\w-]+$")
# Values under these keys describe the note itself, so they cite nothing.
_NOT_EVIDENCE = frozenset(
    (*ID_KEYS, *DATE_KEYS, "uuid", "tags", "aliases", "rev", "imported_from", "import_hash", "type")
)
_PATH_KEYS = ("path", "file", "files")
_NUMBER_KEYS = ("issue", "issues", "pr", "prs")


def in_front_matter(front: FrontMatter, lines: Lines) -> list[Citation]:
    found: list[Citation] = []
    starts = sorted((front.first + 1 + index, key) for key, index in front.key_lines.items())
    for (line, key), (end, _) in zip(starts, [*starts[1:], (front.last, "")], strict=False):
        if canonical_key(key) not in _NOT_EVIDENCE:
            found += read(lines, min(line, end), max(line, end - 1))
    for key in _PATH_KEYS:
        named = {citation.text for citation in found}
        paths = [item for item in front.items(key) if item not in named]
        found += [Citation("path", path, front.line(key), 1) for path in paths]
    for key in _NUMBER_KEYS:
        numbers = [item for item in front.items(key) if re.fullmatch(r"#?[1-9]\d*", item)]
        found += [Citation("issue", item.lstrip("#"), front.line(key), 1) for item in numbers]
    return found


def read(lines: Lines, first: int, last: int) -> Iterator[Citation]:
    """Every citation on lines `first` to `last`."""
    start, end = lines.starts[first - 1], min(lines.starts[last], len(lines.text))
    text = lines.text[start:end]
    trees = dict(_tree_paths(text)) if "─" in text or "-- " in text else {}
    files = {offset: ("file", cited, numbers) for offset, cited, numbers in _files(text, trees)}
    odd = [(at, ("path", cited, numbers)) for at, cited, numbers in _odd_paths(text)]
    odd = [(at, found) for at, found in odd if files.get(at, ())[1:] != found[1:]]
    for span in _CODE_PATH.finditer(text):
        files.setdefault(span.start(1), ("path", span[1], ""))
    for offset, (kind, cited, numbers) in dict.fromkeys([*files.items(), *odd]):
        line, column = lines.position(start + offset)
        gone = _records_removal(lines.all[line - 1], column, cited) or _listed_as_gone(lines, line)
        yield Citation(kind, cited, line, column, numbers, gone)
    for kind, found in (("commit", _commits(text)), ("issue", _issues(text))):
        for offset, cited in found:
            yield Citation(kind, cited, *lines.position(start + offset))


def _listed_as_gone(lines: Lines, line: int) -> bool:
    """Whether a line is an item of a list under words such as `Files deleted:`."""
    for number in range(line - 1, max(line - 40, -1), -1):
        text = lines.all[number][:200].strip()
        if text and not text.startswith(("- ", "* ", "+ ")):
            return number < line - 1 and bool(_GONE_LIST.fullmatch(text))
    return False


def _records_removal(line: str, column: int, path: str) -> bool:
    """Whether the words right beside a path say that the file itself went away."""
    before = line[max(column - 41, 0) : column - 1]
    after = line[column - 1 + len(path) : column + 39 + len(path)]
    if (verb := _REMOVAL.search(before)) and not verb[0].endswith((">", "→")):
        between = before[verb.end() :]
        # "Removed the cache from a.py" keeps a.py; "Moved from a.py" and "Deleted a.py" do not.
        if not re.search(r"(?i)\w.*\b(?:from|in|of|to|into|with)\b", between):
            return True
    verb = _REMOVAL.search(after)
    if not verb or not re.fullmatch(
        r"(?i)(?:\W|is|was|were|has|been|now|got)*", after[: verb.start()]
    ):
        return False
    # "a.py - removed" and "a.py was moved to b.py", but not "a.py - removed an unused import".
    rest = after[verb.end() :]
    return verb[0] in ("→", "->") or not re.match(r"(?i) +(?!to|into|in|by|with|and|as)[\w`]", rest)


def _files(text: str, trees: dict[int, str]) -> Iterator[tuple[int, str, str]]:
    endings = list(_FILE_END.finditer(text))
    if "file" in text:
        endings += _BUILD_FILES.finditer(text)
    for ending in endings:
        backward = text[max(ending.start() - 300, 0) : ending.start()][::-1]
        if "//:" in backward and _URL_SO_FAR.match(backward):
            continue
        lead = _PATH_BACKWARD.match(backward)
        start = ending.start() - (lead.end() if lead else 0)
        if not text[start : ending.start()].isascii() and (cjk := _CJK_LEAD.match(text, start)):
            start = cjk.end()  # Chinese and Japanese put no space before a path
        path = text[start : ending.end()].replace("\\_", "_").replace("\\", "/")
        if path in _PROGRAMS or _ONLY_AN_ENDING.fullmatch(path.rpartition("/")[2]):
            continue
        if _FOREIGN.search(path) or text[start - 1 : start] in ("*", "}", ">", "$"):
            if text[start - 2 : start] != "**" or _FOREIGN.search(path):
                continue
        if path[0] == "/" and text[max(start - 6, 0) : start].rstrip("0123456789").endswith(":"):
            continue  # on another machine, as in `host:/etc/a.conf`
        if path.startswith(("a/", "b/")) and _DIFF_HEADER.search(text[max(start - 300, 0) : start]):
            path = path[2:]
        name = _NO_PART.sub("", path)
        yield (
            start + len(path) - len(name),
            trees.get(start, "") + unquote(name),
            _lines_after(ending),
        )


def _odd_paths(text: str) -> Iterator[tuple[int, str, str]]:
    """Longer readings of what `_files` finds, as in `src/Order Forms/a.py` and `C:\\shop\\a.py`."""
    for ending in _FILE_END.finditer(text):
        backward = text[max(ending.start() - 300, 0) : ending.start()][::-1]
        is_quoted = _CLOSING_QUOTE.match(text, ending.end())
        lead = (is_quoted and _ODD_QUOTED.match(backward)) or _ODD_BARE.match(backward)
        path = (lead[0][::-1] if lead else "") + ending[0]
        path = path if is_quoted else path.lstrip("([<")
        if _ODD.search(path) and "://" not in path and "](" not in path:
            yield ending.end() - len(path), path.replace("\\", "/"), _lines_after(ending)


def _lines_after(ending: re.Match[str]) -> str:
    numbers = _RANGE.match(ending.string, ending.end())
    return "-".join(filter(None, numbers.groups())) if numbers else ""


def _tree_paths(text: str) -> Iterator[tuple[int, str]]:
    """For the name in each row of a directory tree, the folders above it."""
    folders: list[tuple[int, str]] = []
    previous_end = -2
    for row in _TREE_ROW.finditer(text):
        if previous_end < 0 or text[previous_end : row.start()].partition("\n")[2].strip(" │|\n"):
            above = text[text.rfind("\n", 0, max(row.start() - 1, 0)) + 1 : row.start()].split()
            named = bool(above) and ("/" in above[0] or (len(above) == 1 and above[0].isalnum()))
            folders = [(-1, above[0].rstrip("/") + "/")] if named else []
        previous_end, depth = row.end(), len(row[1])
        while folders and folders[-1][0] >= depth:
            folders.pop()
        parent = folders[-1][1] if folders else ""
        yield row.start(2), parent
        folders.append((depth, (parent + row[2].rstrip("/") + "/")[-300:]))


def _commits(text: str) -> Iterator[tuple[int, str]]:
    for match in _HEX.finditer(text):
        word, start, end = match[0], match.start(), match.end()
        before, after = text[max(start - 20, 0) : start], text[end : end + 2]
        if not _COMMIT_WORD.search(before) or before.endswith("#"):
            glued = re.search(r"[-#/=\\]$|(?<!\.)\.$", before) or re.match(r"[-/]|\.\w", after)
            if glued or _NUMBER.fullmatch(word) or _OTHER_HEX_WORD.search(before):
                continue
            if not _DIGITS.search(word) or 12 < len(word) < 40:
                continue
        elif re.match(r"-[0-9a-f]", after):
            continue
        yield start, word


def _issues(text: str) -> Iterator[tuple[int, str]]:
    for match in _ISSUE.finditer(text):
        number, start = match[1], match.start()
        before = text[max(start - 60, 0) : start]
        if _ISSUE_WORD.search(before):
            yield start, number
        elif project := _OTHER_PROJECT.search(before):
            yield start - len(project[0]), f"{project[0]}#{number}"
        elif re.search(r"""(?:[\w&#/="']|\]\(|\[\[)$""", before) or _ORDINAL_WORD.search(before):
            continue
        elif len(number) < 6 and not (len(number) in (3, 4) and _is_colour(number, before)):
            yield start, number


def _is_colour(number: str, before: str) -> bool:
    return bool(_COLOUR_WORD.search(before)) or (len(set(number)) == 1 and before.endswith("`"))
