"""Running kb on a real terminal."""

import os
import pty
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
