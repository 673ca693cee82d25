"""Starting git, and turning its failures into `GitError`s."""

import os
import subprocess
import threading
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from io import BufferedReader
from pathlib import Path
from typing import Any, TypeVar, cast

from kb.errors import GitError, NotReadyError

Question = TypeVar("Question")
Reply = TypeVar("Reply")

# A git hook exports the first four for its own folder, and kb asks from another.
_DROPPED_VARIABLES = frozenset(
    """
    GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_PREFIX GIT_DIFF_OPTS GIT_EXTERNAL_DIFF
    GIT_GLOB_PATHSPECS GIT_ICASE_PATHSPECS GIT_NOGLOB_PATHSPECS GIT_LITERAL_PATHSPECS""".split()
)
# A partial clone would go to the network for a missing blob. Older git knows only the second.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
# Users' settings that would change what git prints, each with the value that kb expects.
_SETTINGS = """
    blame.showRoot=true color.ui=never color.diff=never core.quotePath=false diff.algorithm=myers
    diff.autoRefreshIndex=true diff.dstPrefix=b/ diff.interHunkContext=0 diff.mnemonicPrefix=false
    diff.noprefix=false diff.orderFile=/dev/null diff.relative=false diff.renameLimit=1000
    diff.renames=true diff.srcPrefix=a/ diff.submodule=short diff.suppressBlankEmpty=false
    i18n.logOutputEncoding=UTF-8 log.decorate=false log.follow=false log.showRoot=true
    log.showSignature=false""".split()
# By default git keeps whole packs mapped, however large they are.
_SETTINGS += ["core.packedGitWindowSize=16m", "core.packedGitLimit=96m"]
_THREADS = 6
_CHUNK = 1 << 18


@contextmanager
def output(
    folder: Path,
    *arguments: str,
    timeout: float | None = None,
    stdin: bytes = b"",
    allowed: Container[int] = (),
    variables: Mapping[str, str] | None = None,
) -> Iterator[BufferedReader]:
    """What git prints, to be read to its end as it comes.

    `allowed` lists the exit statuses by which this command says "no".
    """
    process = _start(folder, arguments, variables or {})
    said: list[bytes] = []
    is_late = threading.Event()

    def attend() -> None:
        assert process.stdin and process.stderr
        with suppress(OSError), process.stdin:  # git may end without reading it
            process.stdin.write(stdin)
        said.append(process.stderr.read())

    def give_up() -> None:
        is_late.set()
        process.kill()

    attendant, timer = threading.Thread(target=attend), threading.Timer(timeout or 0, give_up)
    attendant.daemon = timer.daemon = True
    with process:
        attendant.start()
        if timeout is not None:
            timer.start()
        try:
            yield cast(BufferedReader, process.stdout)
            process.wait()
        finally:
            timer.cancel()
            process.kill()  # for a reader that stopped early
            attendant.join()
            if timeout is not None:
                timer.join()  # workers are forked only while there is a single thread
    if is_late.is_set():
        raise NotReadyError("git is taking too long")
    if process.returncode and process.returncode not in allowed:
        raise _failure(arguments[0], b"".join(said), process.returncode)


def _start(
    folder: Path, arguments: Sequence[str], variables: Mapping[str, str]
) -> "subprocess.Popen[bytes]":
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    kept = {name: value for name, value in os.environ.items() if name not in _DROPPED_VARIABLES}
    try:
        return subprocess.Popen(
            ["git", "--no-optional-locks", *settings, *arguments],
            cwd=folder,
            env={**kept, **_OFFLINE, **variables},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except FileNotFoundError:
        raise GitError(f"{folder} is in a git repository, but git is not installed.") from None
    except (OSError, ValueError) as error:
        raise GitError(f"git could not be started: {error}.") from None


def _failure(name: str, said: bytes, status: int) -> GitError:
    lines = [text.strip() for text in said.decode(errors="replace").splitlines() if text.strip()]
    sentences = [text if text.endswith((".", ":")) else f"{text}." for text in lines[:6]]
    return GitError(f"git {name} failed: {' '.join(sentences) or f'exit status {status}.'}")


def ask(folder: Path, *arguments: str, **options: Any) -> bytes:
    """The whole answer, for a command whose answer is short. The options are those of `output`."""
    with output(folder, *arguments, **options) as stream:
        return stream.read()


def line(folder: Path, *arguments: str) -> str | None:
    """A one-line answer, or None where git says by status 1 that there is none."""
    return ask(folder, *arguments, allowed=(1,)).decode(errors="replace").strip() or None


def records(folder: Path, *arguments: str, separator: bytes, **options: Any) -> Iterator[bytes]:
    """The answer split at each separator. Only the present record and one chunk are in memory."""
    rest = b""
    with output(folder, *arguments, **options) as stream:
        while chunk := stream.read(max(_CHUNK, len(rest))):
            *whole, rest = (rest + chunk).split(separator)
            yield from whole
    if rest:
        yield rest


def at_once(question: Callable[[Question], Reply], subjects: Sequence[Question]) -> list[Reply]:
    """Run git for each subject, in parallel. For a single subject no thread pool is imported."""
    if len(subjects) < 2:
        return [question(subject) for subject in subjects]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_THREADS) as pool:
        return list(pool.map(question, subjects))
