"""Answers from earlier runs. Each proof and counterexample is checked again before it is used."""

import hashlib
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from contextlib import ExitStack, suppress
from importlib.metadata import version
from pathlib import Path

import msgspec

from claims.audit.run import workers
from claims.core.errors import BadInput
from claims.document.tasks import Answer, Task

FOLDER = Path(".lasso-audit-cache")
SERIAL = 8  # tasks that are done sooner than a worker starts


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:32]


class Cache(ExitStack):
    """One file for each document. An entry's key covers its answer too, since "nothing was found" has no evidence."""

    def __init__(self, document: Path) -> None:
        super().__init__()
        self.path = FOLDER / f"{digest(bytes(document.resolve()))}.json"
        self.salt = version("lasso-audit").encode()
        self.stored: dict[str, tuple[str, msgspec.Raw]] = {}
        self._answers: dict[str, Answer] = {}
        self._started: dict[str, Callable[[], Answer]] = {}
        self._pool: Executor | None = None
        with suppress(OSError, msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            self.stored = msgspec.json.decode(self.path.read_bytes(), type=dict[str, tuple[str, msgspec.Raw]])

    def _recalled(self, key: str, task: Task) -> Answer | None:
        if key not in self.stored:
            return None
        seal, raw = self.stored[key]
        with suppress(msgspec.DecodeError, BadInput):
            answer = msgspec.json.decode(raw, type=Answer)
            if seal == digest(key.encode(), bytes(raw)) and task.is_answered_by(answer) and answer.verifies:
                return answer
        return None

    def _key(self, task: Task) -> str:
        return digest(self.salt, msgspec.json.encode([type(task).__name__, task]))

    def start(self, tasks: Iterable[Task]) -> None:
        """Have the workers begin on those that are new. Once there are workers, they stay to the end of the run."""
        new = {}
        for task in tasks:
            if (key := self._key(task)) not in self._answers and key not in self._started:
                if answer := self._recalled(key, task):
                    self._answers[key] = answer
                else:
                    new[key] = task
        if self._pool is None and len(new) > SERIAL:
            self._pool = self.enter_context(workers())
        for key, task in new.items():
            self._started[key] = self._pool.submit(task.run).result if self._pool else task.run

    def answer(self, task: Task) -> Answer:
        if (key := self._key(task)) not in self._answers:
            self.start([task])
        if key not in self._answers:
            self._answers[key] = self._started[key]()
        return self._answers[key]

    def save(self) -> None:
        """Keep what this run used. A folder that cannot be written means only that there is no cache."""
        if self._started or self._answers.keys() != self.stored.keys():
            from claims.report.files import replace_all

            raws = {key: msgspec.json.encode(self._answers[key]) for key in sorted(self._answers)}
            sealed = {key: (digest(key.encode(), raw), msgspec.Raw(raw)) for key, raw in raws.items()}
            with suppress(OSError):
                entries = msgspec.json.encode(sealed).decode()
                replace_all({FOLDER / ".gitignore": "*\n", self.path: entries})
