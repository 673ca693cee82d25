"""Long work: spreading it over the cores, and telling the caller how far it is."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, TypeVar

from kb.errors import KbError

Item = TypeVar("Item")
Result = TypeVar("Result")

# Called with a label, the amount done and the total. The library itself never prints.
reporter: ContextVar[Callable[[str, int, int], None] | None] = ContextVar("reporter", default=None)
# A spawned worker runs the main script again. Only the command line knows that to be harmless.
may_spawn: ContextVar[bool] = ContextVar("may_spawn", default=False)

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


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MOST_WORKERS)


def _start_method(job: object) -> str | None:
    """A fork is cheapest, but it is safe only on Linux and with a single thread."""
    import multiprocessing
    import pickle

    if multiprocessing.current_process().daemon or "_job" in globals():
        return None
    if sys.platform == "linux" and threading.active_count() == 1:
        return "fork"
    try:
        return "spawn" if may_spawn.get() and pickle.dumps(job) else None
    except (pickle.PicklingError, AttributeError, TypeError):
        return None


def spread(
    label: str, work: Callable[[Item], Result], items: Sequence[Item], batch: int
) -> list[Result]:
    """`work` applied to each item, in order. Several cores share it from three batches on.

    On Windows and macOS, only work that can be pickled is shared.
    """
    with spreading(label, work, items, batch) as results:
        return results()


@contextmanager
def spreading(
    label: str, work: Callable[[Item], Result], items: Sequence[Item], batch: int
) -> Iterator[Callable[[], list[Result]]]:
    """As `spread`, for a caller with other work to do meanwhile. Gives the function that waits."""
    pool = None
    if method := len(items) > 2 * batch and cores() > 1 and _start_method((work, items)):
        from concurrent.futures import ProcessPoolExecutor, wait
        from concurrent.futures.process import BrokenProcessPool
        from multiprocessing import get_context

        with suppress(OSError, NotImplementedError):  # this sandbox has no shared memory
            pool = ProcessPoolExecutor(cores(), get_context(method), _adopt, (work, items))
    if pool is None:
        yield lambda: list(reported(label, map(work, items), len(items)))
        return

    def collected() -> list[Result]:
        results: list[Result] = []
        for future in futures:
            report(label, len(results), len(items))
            while wait([future], TICK).not_done:
                report(label, len(results), len(items))
            results += future.result()
        return results

    try:
        futures = [pool.submit(_run, slice(at, at + batch)) for at in range(0, len(items), batch)]
        yield collected
    except BrokenProcessPool:
        raise KbError(
            "a worker process was killed, perhaps for lack of memory. Try again."
        ) from None
    finally:
        report(label, len(items), len(items))
        pool.shutdown(cancel_futures=True)


def _adopt(work: Callable[[Any], Any], items: Sequence[Any]) -> None:
    global _job
    _job = work, items
    reporter.set(None)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends the workers
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    """A worker would wait for work forever if its parent were killed."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run(batch: slice) -> list[Any]:
    work, items = _job
    return [work(item) for item in items[batch]]
