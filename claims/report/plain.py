"""Findings as text for a terminal or a failing test."""

import shlex
from collections.abc import Iterator
from decimal import Context
from typing import Any

from claims.kernel.laws import LAWS
from claims.report.record import Record, scaling_remark, status, why_open
from claims.syntax.statement import LOSS_SCALE, PENALTY_SCALE

MAX_SHOWN = 150  # entries of X


def is_large(instance: Record) -> bool:
    return len(instance["X"]) * len(instance["X"][0]) > MAX_SHOWN


def _listed(value: Any) -> str:
    if isinstance(value, dict):
        return f"{_listed(value['at_zero'])} + mu * {_listed(value['per_mu'])}"
    return f"[{', '.join(map(_listed, value))}]" if isinstance(value, list) else str(value)


def _is(spelled: str) -> str:
    if spelled[0] == "[":
        return f"in {spelled}"
    top, _, bottom = spelled.partition("/")
    hard_to_read = len(bottom) > 1 and "sqrt" not in spelled
    return f"= {spelled}" + (f", about {Context(prec=6).divide(int(top), int(bottom))}" if hard_to_read else "")


def instance_lines(instance: Record, described: Record) -> Iterator[str]:
    if is_large(instance):
        yield f"X is {len(instance['X'])} by {len(instance['X'][0])}; --json gives the instance"
    else:
        for key, value in instance.items():
            if key == "law":
                yield f"law: {LAWS[value]}"
            elif key not in ("outcomes", "witnesses", "certificates"):
                yield f"{key} = {_listed(value)}"
        for outcome in instance.get("outcomes", ()):
            yield f"at eps = {_listed(outcome['eps'])}: theta_hat = {_listed(outcome['theta_hat'])}"
    yield from (f"{key} {_is(value)}" for key, value in described.get("values", {}).items() if key not in instance)
    if sides := described.get("sides"):
        yield from [f"in {sides['of']}"] if "of" in sides else []
        yield from (f"{side} side {_is(sides[side])}" for side in ("left", "right"))
    if "undefined" in described:
        yield f"undefined: {described['undefined']}"


def _indented(lines: Iterator[str]) -> Iterator[str]:
    return (f"    {line}" for line in lines)


def _side_question(heading: str, record: Record) -> Iterator[str]:
    yield f"  {heading}: {record['verdict']}" + (
        f"; it needs {' and '.join(record['missing'])}" if record.get("missing") else ""
    )
    if "counterexample" in record:
        yield from _indented(instance_lines(record["counterexample"], record))


def constant_lines(result: Record) -> Iterator[str]:
    yield f"proved:   {'c = ' + result['proved'] if result['proved'] else 'no value of c'}"
    side = ">=" if result["smaller_is_better"] else "<="
    attained = result["attained"] and f"an instance needs c {side} {_is(result['attained'])[2:]}"
    yield f"attained: {attained or 'no instance bounds c'}"
    if evidence := result.get("evidence"):
        shown = {key: value for key, value in evidence["counterexample"].items() if key != "c"}
        yield from _indented(instance_lines(shown, {"values": evidence.get("values", {})}))


def finding_lines(record: Record) -> Iterator[str]:
    yield f"{status(record)}: {record['formula']}"
    yield from (f"  assuming {hypothesis}" for hypothesis in record["assume"])
    if record.keys() & {"loss_scale", "penalty_scale"}:
        loss, penalty = record.get("loss_scale", LOSS_SCALE), record.get("penalty_scale", PENALTY_SCALE)
        yield f"  minimising ({loss}) * norm2(Y - X @ theta)**2 + ({penalty}) * lam * norm1(theta)"
    if record.get("existence"):
        yield "  (an existence claim is established by refuting its negation, shown above)"
    if "counterexample" in record:
        yield "  counterexample:"
        yield from _indented(instance_lines(record["counterexample"], record))
    elif record["verdict"] == "proved":
        yield f"  for every n and d, from: {', '.join(record['facts']) or 'algebra alone'}"
    else:
        yield f"  {why_open(record)}"
    cases = record["cases"]
    yield (
        f"  {cases['valid']} valid cases ({cases['regimes'].get('shape', {}).get('d > n', 0)} with d > n, "
        f"{cases['undecided']} undecided), {cases['undefined']} undefined, {cases['searched']} more from the search"
    )
    if record["verdict"] == "unrefuted" and "closest" in record:
        yield "  closest approach:"
        yield from _indented(instance_lines(record["closest"]["instance"], record["closest"]))
    if "normalised" in record:
        same = record["normalised"].get("counterexample") == record["counterexample"]
        yield from (
            ["  its columns are normalised"]
            if same
            else _side_question("with normalised columns", record["normalised"])
        )
    yield from (f"  {scaling_remark(mismatch)}" for mismatch in record.get("scaling", ()))
    yield from (f"  proved repair ({'; '.join(r['edits'])}): {r['formula']}" for r in record.get("repairs", ()))
    if "at_zero_penalty" in record and record["at_zero_penalty"]["verdict"] == "refuted":
        yield "  it needs lam > 0, which is always assumed; --json gives a counterexample at lam = 0"
    if "constant" in record:
        yield f"  best constant in {record['constant']['formula']} (stated: {record['constant']['stated']})"
        yield from (f"  {line}" for line in constant_lines(record["constant"]))
    for weaker in record.get("without", ()):
        yield from _side_question(f"without {weaker['dropped']}", weaker)


def command(record: Record, seed: int, examples: int) -> str:
    """The command that checks this one statement again."""
    options = [(flag, value) for flag in ("assume", "scalars", "vectors") for value in record.get(flag, ())]
    scales = (("loss_scale", LOSS_SCALE), ("penalty_scale", PENALTY_SCALE))
    options += [(key.replace("_", "-"), record[key]) for key, default in scales if record.get(key, default) != default]
    words = [word for flag, value in options for word in (f"--{flag.removesuffix('s')}", value)]
    return shlex.join(
        ["lasso-audit", "check", record["formula"], *words, "--seed", str(seed), "--examples", str(examples)]
    )
