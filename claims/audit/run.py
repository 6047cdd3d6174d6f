"""Audits many claims, on every core."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from claims.audit.budget import Budget
from claims.audit.claim import Entry
from claims.audit.finding import finding
from claims.search.survey import survey

MAX_JOBS = 4  # each takes about 300 MB
T = TypeVar("T")


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _start_worker() -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()  # or a killed run would leave its workers waiting
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles an interrupt, and prints one line
    gc.freeze()  # collections would walk through every imported module again and again
    gc.set_threshold(50_000)
    threadpool_limits(1)  # the matrices are tiny, and BLAS threads would only spin


@contextmanager
def _pool(jobs: int) -> Iterator[ProcessPoolExecutor]:
    pool = ProcessPoolExecutor(jobs, initializer=_start_worker)
    try:
        yield pool
    except BaseException:
        for process in list(pool._processes.values()):  # there is no public way before Python 3.14
            process.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def in_parallel(function: Callable[..., T], tasks: Sequence[tuple[Any, ...]], done: Callable[[], object]) -> list[T]:
    """The results in the order of the tasks. A worker that dies raises an error here."""
    jobs = min(os.cpu_count() or 1, MAX_JOBS, len(tasks))
    if jobs < 2:
        return [(function(*task), done())[0] for task in tasks]
    with _pool(jobs) as pool:
        futures = [pool.submit(function, *task) for task in tasks]
        for future in as_completed(futures):
            future.result()
            done()
        return [future.result() for future in futures]


def audit(
    entries: Sequence[Entry], budget: Budget, detail: int, done: Callable[[], object] = lambda: None, stored: Any = None
) -> list[dict[str, Any]]:
    with threadpool_limits(1):
        tallies = survey((entry.statement for entry in entries), budget.seed, budget.examples)
        return in_parallel(finding, [(entry, budget, tallies[entry.statement], detail) for entry in entries], done)
