"""Long work: spreading it over the cores, and telling the caller how far it is."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Called with a label, the amount done and the total. The library itself never prints.
reporter: ContextVar[Callable[[str, int, int], None] | None] = ContextVar("reporter", default=None)

TICK = 0.25  # seconds between reports while waiting
_MOST_WORKERS = 8
_job: tuple[Callable[[Any], Any], Sequence[Any]]  # set in worker processes only


def report(label: str, done: int, total: int) -> None:
    if show := reporter.get():
        show(label, done, total)


def reported(label: str, items: Iterable[Item], total: int) -> Iterator[Item]:
    try:
        for done, item in enumerate(items):
            report(label, done, total)
            yield item
    finally:
        report(label, total, total)


@contextmanager
def meanwhile(prepare: Callable[[], object]) -> Iterator[None]:
    """Fill a cache that waits on another process. A failure shows when its value is next needed."""

    def attempt() -> None:
        with suppress(Exception):
            prepare()

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    yield
    thread.join()


def workers() -> int:
    """Only a fork is cheap enough to pay, and it is safe only on Linux with a single thread."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return min(len(os.sched_getaffinity(0)), _MOST_WORKERS)


def spread(
    label: str, work: Callable[[Item], Result], items: Sequence[Item], batch: int
) -> list[Result]:
    """`work` applied to each item, in order. Several cores share it from three batches on."""
    count = workers() if len(items) > 2 * batch else 1
    if count > 1:
        import multiprocessing

        try:
            pool = multiprocessing.get_context("fork").Pool(count, _adopt, (work, items))
        except (OSError, AssertionError):
            pass  # no shared memory in this sandbox, or this process is itself a worker
        else:
            with pool:
                starts = range(0, len(items), batch)
                batches = pool.imap(_run, [slice(start, start + batch) for start in starts])
                results: list[Result] = []
                while len(results) < len(items):
                    report(label, len(results), len(items))
                    with suppress(multiprocessing.TimeoutError):
                        results += batches.next(TICK)
                report(label, len(items), len(items))
                return results
    return list(reported(label, map(work, items), len(items)))


def _adopt(work: Callable[[Any], Any], items: Sequence[Any]) -> None:
    global _job
    _job = work, items
    reporter.set(None)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends the workers
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # and if it is killed, they follow quietly


def _run(batch: slice) -> list[Any]:
    work, items = _job
    return [work(item) for item in items[batch]]
