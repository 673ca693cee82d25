"""Timing a command, weighing its memory, and timing a search in a browser."""

import re
import shutil
import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple


class Job(NamedTuple):
    """A command, and text that its output must hold, so that a quick failure cannot win."""

    command: Sequence[str | Path]
    folder: Path
    expected: str = ""
    status: int = 0
    prepare: Callable[[], object] = lambda: None
    stdin: Callable[[], str] = lambda: ""


class Measured(NamedTuple):
    seconds: float
    megabytes: float


def _memory(pid: int) -> float:
    """The proportional set size of a process and its children, so shared pages count once."""
    total = 0.0
    with suppress(OSError):
        sizes = re.findall(r"(?m)^Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())
        total += sum(map(int, sizes)) / 1024
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(_memory(int(child)) for child in children.read_text().split())
    return total


def once(job: Job, *, weigh: bool = False) -> Measured:
    job.prepare()
    given, peak = job.stdin(), 0.0
    started = time.perf_counter()
    pipe = subprocess.PIPE
    with subprocess.Popen(
        job.command, cwd=job.folder, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True
    ) as process:

        def watch() -> None:
            nonlocal peak
            while process.returncode is None:
                peak = max(peak, _memory(process.pid))
                time.sleep(0.25)

        if weigh:
            threading.Thread(target=watch, daemon=True).start()
        said = process.communicate(given)[0]
    seconds = time.perf_counter() - started
    if process.returncode != job.status or job.expected not in said:
        raise RuntimeError(f"{job.command} exited {process.returncode}:\n{said[-1000:]}")
    return Measured(seconds, peak)


def side_by_side(ours: Job, peer: Job, rounds: int) -> tuple[float, float]:
    """Median seconds. The two take turns, so that a busy moment slows both."""
    pairs = [(once(ours).seconds, once(peer).seconds) for _ in range(rounds)]
    return statistics.median(p[0] for p in pairs), statistics.median(p[1] for p in pairs)


def megabytes_in(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 2**20


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not worth printing."""


@contextmanager
def browsing(site: Path) -> Iterator[tuple[Any, str]]:
    """A page in a new Chromium, and the address at which `site` is served."""
    from playwright.sync_api import sync_playwright

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=str(site)))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.set_default_timeout(600_000)
            yield page, f"http://127.0.0.1:{server.server_port}/"
    finally:
        server.shutdown()


def first_result(site: Path, box: str, result: str, word: str) -> float:
    """Seconds from opening the home page in a new browser to seeing a result for `word`."""
    with browsing(site) as (page, address):
        started = time.perf_counter()
        page.goto(address, wait_until="domcontentloaded")
        page.locator(box).press_sequentially(word)
        page.locator(result).first.wait_for()
        return time.perf_counter() - started
