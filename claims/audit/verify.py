"""Re-check stored counterexamples from their JSON alone."""

from collections.abc import Iterable, Iterator
from typing import Any

from claims.kernel.errors import BadInput
from claims.kernel.evaluate import FALSE, World
from claims.kernel.instance import rational, read_instance
from claims.syntax.statement import Statement


def objection(statement: Statement, data: Any) -> str | None:
    """Why `data` does not refute the statement, or None if it does."""
    try:
        world = World(statement, read_instance(data, statement))
        for label in world.instance.solutions:
            world.minimiser(label)
        truth = world.judge(statement.conclusion)
    except BadInput as problem:
        return str(problem)
    if truth is None:
        return "the instance does not certainly meet the hypotheses"
    return None if truth is FALSE else f"the conclusion is not broken there (it is judged: {truth.value})"


def stored_refutations(record: dict[str, Any]) -> Iterator[tuple[str, Statement, Any]]:
    """Each statement that a claim's record calls refuted, with its label and its counterexample."""
    if record.get("verdict") == "refuted" or "counterexample" in record:
        yield "counterexample", Statement.from_json(record), record.get("counterexample")
    for key, value in record.items():
        for part in value if isinstance(value, list) else [value]:
            if isinstance(part, dict) and key not in ("counterexample", "instance"):
                yield from ((key, statement, data) for _, statement, data in stored_refutations(part))


def _backs_its_constant(record: dict[str, Any]) -> bool:
    """Whether the evidence refutes this bound, under these hypotheses, at all but the constant that is reported."""
    best = record.get("constant")
    if not isinstance(best, dict) or best.get("attained") is None:
        return True
    try:
        evidence, attained = best["evidence"], rational(best["attained"], "attained")
        gap = abs(rational(evidence["counterexample"]["c"], "c") - attained)
        same = (evidence["formula"], evidence["assume"]) == (best["formula"], record["assume"])
    except (LookupError, TypeError):
        return False
    return bool(same and gap * 10**6 <= (abs(attained) or 1))


def failures(records: Iterable[dict[str, Any]]) -> Iterator[str]:
    for record in records:
        for label, statement, data in stored_refutations(record):
            if problem := objection(statement, data):
                yield f"{record['id']} ({label}): {problem}"
        if not _backs_its_constant(record):
            yield f"{record['id']} (constant): the evidence is not for the attained constant"
