"""Whether a command failed. Its exit status often does not say, so its output counts too."""

import re

from kb.agent.command_line import CommandLine
from kb.text import secrets
from kb.text.lines import without_colour
from kb.text.names import clipped

_READ_FROM_EACH_END = 50_000  # characters
_LONGEST_LINE = 200
_MOST_LINES = 6
# How a test runner or a build tool sums up a run that failed.
_FAILED_RUN = re.compile(
    r"(?:^|[,;:=|]|Tests|Files|Found) *[1-9]\d* (?:tests? |specs? )?"
    r"(?:failed|failing|failures?|errors?)(?:[,;.)]| in | \W|$)"
    r"|\b(?:Failures|Errors|Failed): +[1-9]|^\W*fail [1-9]|^(?:--- )?FAIL(?:ED|URES?)?\b"
    r"|\bFAILED(?:\.|\s*$| +\[)|^not ok \d|\bBUILD FAIL|^make\S*: \*\*\*|^npm (?:ERR!|error)"
)
_PASSED_RUN = re.compile(r"\b[1-9]\d* (?:tests? )?pass(?:ed|ing)\b|^(?:OK|ok|PASS)\b|BUILD SUCCESS")
_CRASH = re.compile(r"^Traceback \(most recent|^panic: |^thread '.*' .*panicked|Segmentation fault")
# A line that states an error: its kind comes first, or straight after a place or a program.
_ERROR = re.compile(
    r"^(?:E +|Uncaught |Caused by: |Exception in thread \S+ |\S+:? (?:- )?|\s+)?"
    r"(?:[\w.$]*(?:Error|Exception)(?: \[\w+\])?(?::|$)"
    r"|(?i:(?:fatal )?error|fatal)(?:\[\w+\]| TS\d+)?:)"
    r"|^(?:\[ERROR\]|ERROR|FATAL|E {3})"
    r"|: (?:(?:command )?not found|No such file or directory|Permission denied)$"
    r"|: (?:can't|cannot|undefined reference) |^thread '.*' .*panicked|^assertion .* failed"
)
_ALARMING_WORD = re.compile(
    r"(?i)(?<!\b0 )(?<!\bno )(?:error|exception|fail)|fatal|abort|can(?:no|')t|could not|unable"
    r"|denied|refused|invalid|undefined|missing|not found|no such|timed out|too many"
)


def has_failed(line: CommandLine, output: str, status: int | None) -> bool:
    """`status` is None where the agent gives none."""
    if status:
        return True
    if line.steps and not line.work:
        return False
    is_status_hidden = status is None or line.hides_status
    failed = False
    for text in _lines(output):
        if _FAILED_RUN.search(text):
            return True
        if _CRASH.search(text) or (is_status_hidden and _ERROR.search(text)):
            failed = True
        elif _PASSED_RUN.search(text):  # tests that pass may print the errors that they provoke
            failed = False
    return failed


def may_have_failed(line: CommandLine, output: str, status: int | None) -> bool:
    """Whether the output hints at a failure. kb then looks it up, but does not record it."""
    if not line.work or (status is not None and not line.hides_status):
        return False
    lines = _lines(output)
    return any(map(_ALARMING_WORD.search, lines)) and not any(map(_PASSED_RUN.search, lines))


def own_output(line: CommandLine, output: str) -> str:
    """The output of a failed line, less what a program such as `grep` only quoted."""
    if line.work or not line.steps:
        return output
    starts = ("fatal: ", "error: ", *(f"{step.program}: " for step in line.steps))
    return "\n".join(text for text in _lines(output) if text.lower().startswith(starts))


def gist(output: str) -> str:
    """The few lines that say what went wrong, or else the last ones, with secrets masked."""
    masked = secrets.masked("\n".join(_lines(output)))
    lines = list(dict.fromkeys(filter(str.strip, masked.split("\n"))))
    errors = [text for text in lines if _ERROR.search(text)][: _MOST_LINES - 2]
    verdicts = [text for text in lines if _FAILED_RUN.search(text) and text not in errors][:2]
    chosen = errors + verdicts if errors else lines[-_MOST_LINES:]
    return "\n".join(clipped(text.strip(), _LONGEST_LINE) for text in chosen)


def _lines(output: str) -> list[str]:
    if len(output) > 2 * _READ_FROM_EACH_END:
        output = f"{output[:_READ_FROM_EACH_END]}\n{output[-_READ_FROM_EACH_END:]}"
    return [text[:1000].rstrip() for text in without_colour(output).splitlines()]
