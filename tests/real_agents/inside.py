"""Runs in new namespaces: brings the loopback up, starts the model, and then runs the agent.

It reads the job as JSON from stdin, and prints what the model received as JSON.
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import threading

from model import Model

SIOCSIFFLAGS, IFF_UP = 0x8914, 1
# An administrator's settings would apply whatever HOME is.
SYSTEM_SETTINGS = ("/etc/claude-code", "/etc/codex", "/etc/gemini-cli", "/etc/github-copilot")


def main():
    job = json.load(sys.stdin)
    if set(job["outer_namespaces"]) & {os.readlink(f"/proc/self/ns/{n}") for n in ("net", "mnt")}:
        sys.exit("An agent runs only in namespaces of its own.")
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    for folder in filter(os.path.isdir, SYSTEM_SETTINGS):
        subprocess.run(["mount", "-t", "tmpfs", "none", folder], check=True)
    model = Model(job["port"], job["script"])
    threading.Thread(target=model.serve_forever, daemon=True).start()
    done = subprocess.run(
        job["command"],
        env=job["environment"],
        stdin=subprocess.DEVNULL,
        stdout=sys.stderr,
        timeout=job["seconds"],
    )
    json.dump({"status": done.returncode, "requests": model.requests}, sys.stdout)


if __name__ == "__main__":
    main()
