"""What a piece of work suggests as a lesson and as its trigger, and an answer as a trigger."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from kb import checks, git
from kb.resolve.workspace import Workspace
from kb.text import secrets
from kb.text.names import folder_of
from kb.write.history import commit_sections
from kb.write.history.changed_files import ChangedFile, rank
from kb.write.history.message import as_markdown

TriggerKeys = dict[str, str | list[str]]

_MOST_PATHS = 2
_MOST_NAMES = 5
_MOST_LINES = 2000
# A name that is called, or that is spelled as only code spells it.
_NAME = re.compile(r"\b[A-Za-z_]\w{2,}(?=\()|\b(?=\w*(?:[a-z][A-Z]|[^\W_]_[^\W_]))[A-Za-z_]\w+")
_COMMENT = re.compile(r"\s*(?:#|//|/?\*|--)")
_KEYED = re.compile(
    r"(?i)(?:^|\s)(?:--(?:when-)?(paths?|regex|error|command)[ =]|(paths?|regex|error|command): )"
)
_PATH = re.compile(r"[^\\|^()]*(?:/|\*\.)[^\\|^()]*")


class Offer(NamedTuple):
    """`explanation` is Markdown on one line. `paths` are patterns, and `names` identifiers."""

    explanation: str
    paths: list[str]
    names: list[str]

    def trigger(self, answer: str, is_file: Callable[[str], bool]) -> TriggerKeys:
        """Numbers pick from the offer. Paths are known by their look, and the rest is code.

        `error: …`, `command: …`, `regex: …` and `paths: …` say what follows, as the flags do.
        """
        paths, found = list[str](), dict[str, str]()
        for key, text in _by_key(answer):
            if key == "path":
                paths += [word.strip("'\",") for word in text.split()]
            elif key:
                found[key] = text[1:-1] if text[1:] and text[0] == text[-1] in "'\"" else text
            else:
                named, code = self._paths_and_code(text, is_file)
                paths += named
                found |= {"regex": self._expression(code)} if code else {}
        return {**({"paths": paths} if paths else {}), **{k: v for k, v in found.items() if v}}

    def _paths_and_code(
        self, text: str, is_file: Callable[[str], bool]
    ) -> tuple[list[str], list[str]]:
        """A number counts as a choice only at the start. In `timeout = 1` it is code."""
        choices = {str(n): one for n, one in enumerate((*self.paths, *self.names), 1)}
        paths, code, is_typing = [], list[str](), False
        for word in text.split():
            numbers, path = word.strip(",").split(","), word.strip("'\",")
            if not is_typing and set(numbers) <= choices.keys():
                paths += [choices[n] for n in numbers if choices[n] in self.paths]
                code += [choices[n] for n in numbers if choices[n] not in self.paths]
            elif is_file(path) or (_PATH.fullmatch(path) and path.strip("/")):
                paths.append(path)
                code = code[:-1] if code[-1:] == ["in"] else code
            else:
                code.append(word)
                is_typing = True
        return paths, code

    def _expression(self, code: list[str]) -> str:
        """Any of some names. Other text is a regular expression if it looks like one."""
        if all(re.fullmatch(r"\w+", word, re.ASCII) for word in code) and (
            not code[1:] or all(word in self.names or _NAME.fullmatch(word) for word in code)
        ):
            return checks.any_of(code)
        text = " ".join(code)
        if re.search(r"\\|\||\.[*+]|^\^|\$$", text):
            return text
        return re.sub(r"[.^$*+?()\[\]{}]", r"\\\g<0>", text)


def _by_key(answer: str) -> Iterator[tuple[str, str]]:
    """Each stretch of the answer with its key. An error's text runs to the end, colons and all."""
    key, start = "", 0
    for mark in _KEYED.finditer(answer):
        if key not in ("error", "command") or mark[1]:
            yield key, answer[start : mark.start()].strip()
            key, start = (mark[1] or mark[2]).lower().rstrip("s"), mark.end()
    yield key, answer[start:].strip()


def offer(
    workspace: Workspace,
    commits: Sequence[git.Commit],
    files: Sequence[ChangedFile],
    hunks: Sequence[git.Hunk],
) -> Offer:
    vocabulary = workspace.settings.vocabulary
    found = {commit: commit_sections.explained(commit, vocabulary) for commit in commits}
    best = [found[commit] for commit in commit_sections.by_explanation(found)[:1]]
    parts = [part for one in best for part in (*one.lesson, *one.before) if part.form != "code"]
    said = as_markdown(part._replace(form="prose", label="") for part in parts[:1])
    present = [file for file in files if file.state != "deleted"]
    present.sort(key=lambda file: (rank(file.path), -file.lines))
    main = [file.path for file in present if rank(file.path) == rank(present[0].path)]
    paths = main[:_MOST_PATHS]
    paths += [f"{folder}/**" for path in main[:1] if (folder := folder_of(path))]
    told = " ".join(commit.message for commit in commits)
    return Offer(said, paths, _names([hunk for hunk in hunks if hunk.place.path in main], told))


def _names(hunks: Sequence[git.Hunk], message: str) -> list[str]:
    """The names on the changed lines and around them, the most telling first.

    Those are the ones that the message speaks of, and then those that the work took out.
    """

    def named(lines: Iterable[str]) -> Counter[str]:
        code = [line[:300] for line in lines if not _COMMENT.match(line)][:_MOST_LINES]
        return Counter(_NAME.findall(secrets.masked("\n".join(code))))

    removed = named(line for hunk in hunks for line in hunk.removed)
    added = named(line for hunk in hunks for line in hunk.added)
    counts = removed + added + named(f"{name}(" for hunk in hunks for name in hunk.enclosing[:1])
    told = set(_NAME.findall(message)).union(re.findall(r"`(\w+)`", message))
    # A plain word such as `format` is called all over the code, unless the message picks it out.
    names = [name for name in counts if name in told or _NAME.fullmatch(name)]
    names.sort(
        key=lambda name: (name not in told, name in added or name not in removed, -counts[name])
    )
    names = names or [name for name in counts if (name in added) != (name in removed)]
    return names[:_MOST_NAMES]
