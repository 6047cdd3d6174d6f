"""Keeps the answers to tasks. Each proof and counterexample is checked again before it is used."""

import hashlib
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from claims.core.errors import BadInput
from claims.document.follow.tasks import Answer, Task
from claims.document.follow.work import is_answer
from claims.document.follow.workers import Workers
from claims.report.files import replace_all

T = TypeVar("T")

FOLDER = Path(".lasso-audit-cache")
_COUNTED = re.compile(rb"(?<![A-Za-z0-9])(?:atom|dim)_\d+\b")  # names that are numbered through the document
_RANK = re.compile(rb"(?:atom|dim)#(\d+)")


class Key(NamedTuple):
    """An edit shifts the numbers of all later atoms, so what is kept has each name's rank in its task."""

    digest: str
    names: tuple[bytes, ...]  # sorted, since their order is all that the work sees of them


def _ranked(raw: bytes, names: tuple[bytes, ...]) -> bytes:
    ranks = {name: b"%b#%d" % (name.partition(b"_")[0], k) for k, name in enumerate(names)}
    return _COUNTED.sub(lambda found: ranks.get(found[0], found[0]), raw)


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:32]


def _file(document: Path) -> Path:
    return FOLDER / f"{digest(bytes(document.resolve()))}.json"


def changed_size(document: Path) -> int:
    """Its bytes, if it has been written since its answers were. This only says whether to expect work."""
    with suppress(OSError, RuntimeError, ValueError):  # the reader says what is wrong with a path
        own, kept = document.stat(), _file(document)
        return 0 if kept.exists() and kept.stat().st_mtime > own.st_mtime else own.st_size
    return 0


class Cache(ExitStack):
    """One file for each document. An entry's seal covers its answer too, since "nothing was found" has no evidence."""

    def __init__(self, document: Path, workers: Workers) -> None:
        super().__init__()
        self.path, self.workers = _file(document), workers
        self.salt = version("lasso-audit").encode()
        self.stored: dict[str, tuple[str, msgspec.Raw]] = {}
        self.is_complete = False  # until then, what an earlier run found may yet be of use
        self._answers: dict[Key, Answer] = {}
        self._spare: Iterator[tuple[Key, Task]] = iter(())
        with suppress(OSError, msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            self.stored = msgspec.json.decode(self.path.read_bytes(), type=dict[str, tuple[str, msgspec.Raw]])
        self.callback(self._save)

    def _key(self, value: object) -> Key:
        raw = msgspec.json.encode([type(value).__name__, value])
        names = tuple(sorted({*_COUNTED.findall(raw)}))
        return Key(digest(self.salt, _ranked(raw, names)), names)

    def _recalled(self, key: Key, is_valid: Callable[[Answer], bool]) -> bool:
        if key.digest in self.stored and key not in self._answers:
            seal, raw = self.stored[key.digest]
            with suppress(ValueError, IndexError, msgspec.DecodeError, BadInput):
                answer = msgspec.json.decode(_RANK.sub(lambda x: key.names[int(x[1])], bytes(raw)), type=Answer)
                if seal == digest(key.digest.encode(), bytes(raw)) and is_valid(answer):
                    self._answers[key] = answer
        return key in self._answers

    def is_futile(self, gist: object) -> bool:
        """Whether a task with this gist has found nothing. A gist is all that such an answer depends on."""
        return self._recalled(self._key(("gist", gist)), lambda answer: answer == Answer())

    def set_futile(self, gist: object) -> None:
        self._answers[self._key(("gist", gist))] = Answer()

    def _ask(self, task: Task) -> Key:
        key = self._key(task)
        if not (self._recalled(key, partial(is_answer, task)) or key in self.workers):
            self.workers.add(key, task)
        return key

    def look_ahead(self, tasks: Iterable[Task]) -> None:
        """Tasks that will likely be asked next. Each is taken only once a worker has nothing else to do."""
        keyed = ((self._key(task), task) for task in tasks)
        new = ((key, task) for key, task in keyed if key.digest not in self.stored)
        self._spare = ((key, task) for key, task in new if key not in self._answers and key not in self.workers)

    def _is_in(self, key: Key) -> bool:
        return key in self._answers or self.workers.has_done(key)

    def _answer(self, key: Key) -> Answer:
        if key not in self._answers:
            self._answers[key] = self.workers.answer(key, self._spare)
        return self._answers[key]

    def answers(self, tasks: Iterable[tuple[T, Task]]) -> Iterator[tuple[T, Answer]]:
        """In order, each with the label of its task. A task is started as soon as it is made."""
        asked = deque[tuple[T, Key]]()
        for label, task in tasks:
            asked.append((label, self._ask(task)))
            while asked and self._is_in(asked[0][1]):
                label, key = asked.popleft()
                yield label, self._answer(key)
        yield from ((label, self._answer(key)) for label, key in asked)

    def _save(self) -> None:
        """Also after an interrupt. A folder that cannot be written means only that there is no cache."""
        raws = {k.digest: _ranked(msgspec.json.encode(self._answers[k]), k.names) for k in sorted(self._answers)}
        sealed = {key: (digest(key.encode(), raw), msgspec.Raw(raw)) for key, raw in raws.items()}
        if (entries := sealed if self.is_complete else self.stored | sealed) != self.stored:
            with suppress(OSError):
                replace_all({FOLDER / ".gitignore": "*\n", self.path: msgspec.json.encode(entries).decode()})
