"""Does each task once: in this process while there is little work, and then on every core."""

from collections.abc import Hashable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import ExitStack

from claims.audit.run import cores, workers
from claims.document.follow.tasks import Answer, Task, cost
from claims.document.follow.work import work

PRELOADED = ("claims.document.follow.slips", "claims.document.follow.rates", "z3")
SERIAL = 24  # the work, by `cost`, that is done sooner without workers
LINK = 150  # bytes of a document, about, for each of its links


class Workers(ExitStack):
    """Once they are started, they stay to the end of the run. A task is known by its key."""

    def __init__(self, size: int) -> None:
        """For so many bytes of changed documents. The workers can load their libraries while those are read."""
        super().__init__()
        self._pool: Executor | None = None
        self._waiting: dict[Hashable, Task] = {}
        self._started: dict[Hashable, Future[Answer]] = {}
        self._cost = self._cores = 0
        if size > SERIAL * LINK:
            self._start()

    def _start(self) -> None:
        if not self._cores:
            self._cores, self._pool = cores(), self.enter_context(workers(preload=PRELOADED))

    def __contains__(self, key: Hashable) -> bool:
        return key in self._started or key in self._waiting

    def add(self, key: Hashable, task: Task) -> None:
        self._waiting[key], self._cost = task, self._cost + cost(task)
        if self._cost > SERIAL and len(self._waiting) > 1:
            self._start()
        if self._pool:
            self._started |= {each: self._pool.submit(work, waiting) for each, waiting in self._waiting.items()}
            self._waiting.clear()

    def has_done(self, key: Hashable) -> bool:
        return key in self._started and self._started[key].done()

    def answer(self, key: Hashable, spare: Iterator[tuple[Hashable, Task]]) -> Answer:
        """While it waits, a worker that has nothing to do gets a spare task."""
        if key in self._waiting:
            return work(self._waiting.pop(key))
        while not self.has_done(key):
            running = [each for each in self._started.values() if not each.done()]
            if len(running) < self._cores and (found := next(spare, None)):
                self.add(*found)
            else:
                wait(running, return_when=FIRST_COMPLETED)
        return self._started.pop(key).result()
