"""Running kb on a real terminal."""

import os
import pty
import select
from contextlib import suppress


def on_terminal(base, *arguments, typed="", **environment):
    """Everything that the terminal showed."""
    ours, theirs = pty.openpty()
    child = base.spawn(
        *arguments, stdin=theirs, stdout=theirs, stderr=theirs, env=os.environ | environment
    )
    os.close(theirs)
    os.write(ours, typed.encode())
    shown = b""
    with suppress(OSError):  # how a terminal says that the other end has closed
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    child.wait(60)
    return shown.decode()


def answering(base, *arguments, answers):
    """Type each answer once its prompt shows. Returns the exit status and what was shown."""
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": "1", "INPUTRC": os.devnull}
    child = base.spawn(*arguments, stdin=theirs, stdout=theirs, stderr=theirs, env=environment)
    os.close(theirs)
    shown, since_answer, waiting = b"", b"", list(answers)
    with suppress(OSError):
        while select.select([ours], [], [], 60)[0] and (chunk := os.read(ours, 4096)):
            shown, since_answer = shown + chunk, since_answer + chunk
            if since_answer.endswith(b"> "):
                if not waiting:
                    break
                os.write(ours, waiting.pop(0).encode())
                since_answer = b""
    is_stuck = since_answer.endswith(b"> ")
    if is_stuck:
        child.kill()
    os.close(ours)
    status = child.wait(60)
    assert not (is_stuck or waiting), shown.decode()
    return status, shown.decode().replace("\r", "")
