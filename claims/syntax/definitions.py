"""A user's own names: free numbers, vectors and sets, abbreviations and estimators."""

import ast
import keyword
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

from claims.kernel.convex import CLASS, OutsideClass, recognise
from claims.kernel.errors import BadInput
from claims.kernel.estimators import Estimator, lasso
from claims.kernel.terms import OVER_NOISE, Expr, Kind, conjuncts, name
from claims.kernel.vocabulary import INSTANCE_KEYS, RESERVED
from claims.syntax.parse import Abbreviations, Declared, Reader
from claims.syntax.spelling import RANDOM_DESIGN, respell
from claims.syntax.text import text

MAX_DEFINITIONS = 32
_SPARE = ("C", "t", "delta")  # these mean nothing until a formula uses them, so an abbreviation may take them


@dataclass(frozen=True)
class Scope:
    declared: Declared = ()  # free names, and the variables of estimators
    abbreviations: Abbreviations = ()
    estimators: tuple[Estimator, ...] = ()

    @property
    def terms(self) -> list[Expr]:
        problems = [part for each in self.estimators for part in (each.objective, *each.constraints)]
        return [*dict(self.abbreviations).values(), *problems]


def _label(entry: str, is_free: Callable[[str], bool]) -> str:
    label = respell(entry).text.strip()
    if not label.isidentifier() or keyword.iskeyword(label):
        raise BadInput(f"cannot declare {entry!r}; give a name such as beta, or w:n for a vector of length n")
    if not is_free(label):
        raise BadInput(f"cannot declare {entry!r}: the name already has a meaning")
    return label


def _unreserved(label: str) -> bool:
    return label not in RESERVED and label not in INSTANCE_KEYS


def _declarations(scalars: tuple[str, ...], vectors: tuple[str, ...], sets: tuple[str, ...]) -> Declared:
    entries: list[tuple[str, Kind]] = [(entry, "number") for entry in scalars]
    for entry in vectors:
        sized = re.fullmatch(r"(.*):\s*([dn])\s*", entry)
        entries.append((sized[1], "n" if sized[2] == "n" else "d") if sized else (entry, "d"))
    entries += [(entry, "set") for entry in sets]
    found: dict[str, Kind] = {}
    for entry, kind in entries:
        found[_label(entry, lambda label: _unreserved(label) and label not in found)] = kind
    return tuple(found.items())


def _estimator(reader: Reader, call: ast.Call, variables: tuple[Expr, ...], scales: tuple[Expr, Expr]) -> Estimator:
    if ast.unparse(call.func) == "lasso":
        if len(call.args) != 1 or [variable.kind for variable in variables] != ["d"]:
            raise reader.error(call, "lasso takes one penalty and gives one vector of length d, as in b = lasso(t)")
        if variables[0].label in (penalty := reader.whole(call.args[0], "number")).names:
            raise reader.error(call, f"the penalty cannot depend on {variables[0].label} itself")
        return lasso(variables[0], *scales, penalty)
    if not call.args or any(variable.kind == "set" for variable in variables):
        raise reader.error(call, "write b = argmin(OBJECTIVE, CONSTRAINT, ...), where b is a vector or a number")
    constraints = [part for arg in call.args[1:] for part in conjuncts(reader.whole(arg, "statement"))]
    return Estimator(variables, reader.whole(call.args[0], "number"), tuple(constraints))


def _define(scope: Scope, definition: str, scales: tuple[Expr, Expr]) -> Scope:
    parts = re.fullmatch(r"([^=<>!:]+):?=(?!=)(.*)", definition, re.DOTALL)
    if re.match(r"\s*X\s*[=~]", definition):
        raise BadInput(RANDOM_DESIGN)
    if not parts:
        raise BadInput(f"cannot read the definition {definition!r}; write NAME = EXPRESSION, with a single =")
    left, right = parts.groups()
    kinds = dict(scope.declared)
    used = {*dict(scope.abbreviations)}.union(*(term.names for term in scope.terms))
    used = used.union(*(each.labels for each in scope.estimators))
    if not re.match(r"\s*(argmin|lasso)\s*\(", right):
        reader = Reader(right, scope.declared, scope.abbreviations)
        value = reader.whole(reader.tree, None)
        if reader.tree in reader.row_vectors:
            raise reader.error(reader.tree, "a name cannot stand for a row vector; name it without the transpose")
        taken = used | value.names | kinds.keys()
        label = _label(left.strip(), lambda label: label not in taken and (label in _SPARE or _unreserved(label)))
        return replace(scope, abbreviations=(*scope.abbreviations, (label, value)))
    variables = []
    for entry in left.strip(" ()").split(","):
        label = _label(entry.strip(), lambda label: _unreserved(label) and label not in used)
        variables.append(name(label, kinds.setdefault(label, "d")))
        used.add(label)
    reader = Reader(right, tuple(kinds.items()), scope.abbreviations)
    if not (isinstance(reader.tree, ast.Call) and isinstance(reader.tree.func, ast.Name)) or reader.tree.keywords:
        raise reader.error(reader.tree, "an estimator is defined by itself; name what is made of it in another let")
    estimator = _estimator(reader, reader.tree, tuple(variables), scales)
    if any(part.ops & {*OVER_NOISE, "some"} for part in (estimator.objective, *estimator.constraints)):
        raise reader.error(reader.tree, "an estimator cannot be defined with prob, expectation or some")
    try:
        recognise(estimator)
    except OutsideClass as problem:
        part = text(problem.part, dict(scope.abbreviations))
        raise BadInput(f"cannot define {left.strip()}: {part} {problem.reason}. {CLASS}") from None
    return Scope(tuple(kinds.items()), scope.abbreviations, (*scope.estimators, estimator))


@lru_cache(maxsize=1024)
def read_scope(
    scalars: tuple[str, ...],
    vectors: tuple[str, ...],
    sets: tuple[str, ...],
    let: tuple[str, ...],
    scales: tuple[Expr, Expr],
) -> Scope:
    """The declarations, then each definition in turn. `scales` are those of the setting's loss and penalty."""
    if len(let) > MAX_DEFINITIONS:
        raise BadInput(f"there are {len(let)} definitions; the limit is {MAX_DEFINITIONS}")
    scope = Scope(_declarations(scalars, vectors, sets))
    for definition in let:
        scope = _define(scope, definition, scales)
    return scope
