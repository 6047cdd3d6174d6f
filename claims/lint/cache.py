"""Answers from earlier runs. Each proof and counterexample is checked again before it is used."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import msgspec

from claims.audit.run import in_parallel
from claims.kernel.errors import BadInput
from claims.lint.tasks import Answer, Task

FOLDER = Path(".lasso-audit-cache")
SERIAL = 8  # tasks that are done sooner than a worker starts


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:32]


def _run(task: Task) -> Answer:
    return task.run()


class Cache:
    """One file for each document. An entry's key covers its answer too, since "nothing was found" has no evidence."""

    def __init__(self, document: Path) -> None:
        self.path = FOLDER / f"{digest(bytes(document.resolve()))}.json"
        self.salt = version("lasso-audit").encode()
        self.stored: dict[str, tuple[str, msgspec.Raw]] = {}
        self.used: dict[str, tuple[str, msgspec.Raw]] = {}
        self._is_stale = False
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

    def answers(self, tasks: Sequence[Task]) -> list[Answer]:
        keys = [digest(self.salt, msgspec.json.encode([type(task).__name__, task])) for task in tasks]
        distinct = dict(zip(keys, tasks, strict=True))
        found = {key: answer for key, task in distinct.items() if (answer := self._recalled(key, task))}
        left = [key for key in distinct if key not in found]
        self._is_stale |= bool(left)
        work = [(distinct[key],) for key in left]
        found |= zip(
            left, in_parallel(_run, work) if len(left) > SERIAL else [_run(*task) for task in work], strict=True
        )
        for key, answer in found.items():
            raw = msgspec.json.encode(answer)
            self.used[key] = digest(key.encode(), raw), msgspec.Raw(raw)
        return [found[key] for key in keys]

    def save(self) -> None:
        """Keep what this run used. A folder that cannot be written means only that there is no cache."""
        if self._is_stale or self.used.keys() != self.stored.keys():
            from claims.report.files import replace_all

            with suppress(OSError):
                entries = msgspec.json.encode(dict(sorted(self.used.items()))).decode()
                replace_all({FOLDER / ".gitignore": "*\n", self.path: entries})
