"""A user's own names: free ones, their sizes, abbreviations and estimators."""

import ast
import keyword
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from claims.core.convex import CLASS, OutsideClass, recognise
from claims.core.errors import BadInput
from claims.core.estimators import Estimator
from claims.core.model import PARAMETER, RESERVED, SIZES, D, N, lasso
from claims.core.partitions import count_of, counted_by
from claims.core.sorts import FUNCTION, NUMBER, STATEMENT, Declared, Matrices, Partitions, Sets, Sort, Vectors
from claims.core.terms import OVER_NOISE, Expr, conjuncts, name
from claims.syntax.kinds import FUNCTIONS
from claims.syntax.read.parse import Abbreviations, Reader
from claims.syntax.read.spelling import RANDOM_DESIGN, respell
from claims.syntax.write.text import text

MAX_DEFINITIONS = 32
MAX_SIZES = 8
# An instance keeps these beside the user's names. Later keys have a space in them, and so cannot clash with a name.
INSTANCE_KEYS = ("law", "outcomes", "witnesses", "certificates")
LATER_KEYS = ("row_counts", "column_counts", "multipliers")  # a name of the user's takes precedence over these
_SPARE = ("C", "t", "delta")  # these mean nothing until a formula uses them, so an abbreviation may take them


class _Unsupported(BadInput):
    """An estimator that was read, but that no exact check here can certify."""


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


class Declarations(NamedTuple):
    """As the user gives them. After a colon stand the sizes, as in "w:n" or "A:m,k"."""

    scalars: tuple[str, ...] = ()
    vectors: tuple[str, ...] = ()
    sets: tuple[str, ...] = ()
    matrices: tuple[str, ...] = ()
    functions: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()


def _may_be_a_size(label: str) -> bool:
    return label in SIZES or (_unreserved(label) and label not in LATER_KEYS)


def _sized(entry: str, cls: type[Sort]) -> tuple[str, Sort]:
    """A vector or a set has the size d unless it is given another."""
    label, colon, listed = entry.partition(":")
    written = listed.split(",") if colon else [D.label]
    if len(written) != (2 if cls is Matrices else 1):
        example = "A:m,k with m rows and k columns" if cls is Matrices else "v:m, with one size"
        raise BadInput(f"cannot declare {entry!r}; write {cls.noun} as {example}")
    try:
        return label, cls(*(_label(size, _may_be_a_size) for size in written))
    except BadInput:
        raise BadInput(f"cannot declare {entry!r}: a size is n, d or a new name, such as m") from None


def _declared(given: Declarations) -> Declared:
    for entry in (*given.scalars, *given.functions):
        if ":" in entry:
            raise BadInput(f"cannot declare {entry!r}: only a vector, a set or a matrix has sizes after a colon")
    entries: list[tuple[str, Sort]] = [(entry, NUMBER) for entry in given.scalars]
    for listed, cls in ((given.vectors, Vectors), (given.sets, Sets), (given.matrices, Matrices)):
        entries += [_sized(entry, cls) for entry in listed]
    entries += [(entry, FUNCTION) for entry in given.functions]
    for entry, whole in (_sized(entry, Sets) for entry in given.groups):
        entries.append((entry, Partitions(*whole.sizes, count_of(_label(entry, _unreserved)))))
    sizes = {size for _, sort in entries for size in sort.sizes if not counted_by(size)}
    if len(sizes - {*SIZES}) > MAX_SIZES:
        raise BadInput(f"there are {len(sizes - {*SIZES})} sizes of your own; the limit is {MAX_SIZES}")
    found: dict[str, Sort] = {}
    for entry, sort in entries:
        label = _label(entry, _unreserved)
        if label in sizes:
            raise BadInput(f"cannot declare {entry!r}: it is a size, and so a number already")
        if label in found or (sort is FUNCTION and label in FUNCTIONS):
            raise BadInput(f"cannot declare {entry!r}: the name already has a meaning")
        found[label] = sort
    return tuple(found.items())


def _estimator(reader: Reader, call: ast.Call, variables: tuple[Expr, ...], scales: tuple[Expr, Expr]) -> Estimator:
    if ast.unparse(call.func) == "lasso":
        if len(call.args) != 1 or [variable.sort for variable in variables] != [PARAMETER]:
            raise reader.error(call, "lasso takes one penalty and gives one vector of length d, as in b = lasso(t)")
        if variables[0].label in (penalty := reader.whole(call.args[0], NUMBER)).names:
            raise reader.error(call, f"the penalty cannot depend on {variables[0].label} itself")
        return lasso(variables[0], *scales, penalty)
    if not call.args or not all(variable.is_vector or variable.is_number for variable in variables):
        raise reader.error(call, "write b = argmin(OBJECTIVE, CONSTRAINT, ...), where b is a vector or a number")
    constraints = [part for arg in call.args[1:] for part in conjuncts(reader.whole(arg, STATEMENT))]
    return Estimator(variables, reader.whole(call.args[0], NUMBER), tuple(constraints))


def _define(scope: Scope, definition: str, scales: tuple[Expr, Expr]) -> Scope:
    parts = re.fullmatch(r"([^=<>!:]+):?=(?!=)(.*)", definition, re.DOTALL)
    if re.match(r"\s*X\s*[=~]", definition):
        raise BadInput(RANDOM_DESIGN)
    if not parts:
        raise BadInput(f"cannot read the definition {definition!r}; write NAME = EXPRESSION, with a single =")
    left, right = parts.groups()
    sorts = dict(scope.declared)
    sizes = dict.fromkeys([D.label, *(size for sort in sorts.values() for size in sort.sizes if size != N.label)])
    used = {*dict(scope.abbreviations), *sizes}.union(*(term.names for term in scope.terms))
    used = used.union(*(each.labels for each in scope.estimators))
    if not re.match(r"\s*(argmin|lasso)\s*\(", right):
        reader = Reader(right, scope.declared, scope.abbreviations)
        value = reader.whole(reader.tree, None)
        if reader.tree in reader.row_vectors:
            raise reader.error(reader.tree, "a name cannot stand for a row vector; name it without the transpose")
        taken = used | value.names | sorts.keys()
        label = _label(left.strip(), lambda label: label not in taken and (label in _SPARE or _unreserved(label)))
        return replace(scope, abbreviations=(*scope.abbreviations, (label, value)))
    labels: list[str] = []
    for entry in left.strip(" ()").split(","):
        labels.append(_label(entry.strip(), lambda label: _unreserved(label) and label not in {*used, *labels}))
    if "multipliers" in {*sorts, *labels}:
        raise BadInput("an instance keeps an estimator's evidence under multipliers; give your own another name")
    # A variable that is not declared is a vector, of length d if the definition can be read so.
    problems = []
    for size in (size for size in sizes if not counted_by(size)):
        declared = sorts | {label: sorts.get(label, Vectors(size)) for label in labels}
        try:
            return _with_estimator(replace(scope, declared=tuple(declared.items())), labels, right, scales)
        except BadInput as problem:
            problems.append(problem)
    raise next((each for each in problems if isinstance(each, _Unsupported)), problems[0])


def _with_estimator(scope: Scope, labels: list[str], source: str, scales: tuple[Expr, Expr]) -> Scope:
    variables = [name(label, dict(scope.declared)[label]) for label in labels]
    reader = Reader(source, scope.declared, scope.abbreviations)
    if not (isinstance(reader.tree, ast.Call) and isinstance(reader.tree.func, ast.Name)) or reader.tree.keywords:
        raise reader.error(reader.tree, "an estimator is defined by itself; name what is made of it in another let")
    estimator = _estimator(reader, reader.tree, tuple(variables), scales)
    if any(part.ops & {*OVER_NOISE, "some"} for part in (estimator.objective, *estimator.constraints)):
        raise reader.error(reader.tree, "an estimator cannot be defined with prob, expectation or some")
    try:
        recognise(estimator)
    except OutsideClass as problem:
        part = text(problem.part, dict(scope.abbreviations))
        raise _Unsupported(f"cannot define {', '.join(labels)}: {part} {problem.reason}. {CLASS}") from None
    return replace(scope, estimators=(*scope.estimators, estimator))


@lru_cache(maxsize=1024)
def read_scope(given: Declarations, let: tuple[str, ...], scales: tuple[Expr, Expr]) -> Scope:
    """The declarations, then each definition in turn. `scales` are those of the setting's loss and penalty."""
    if len(let) > MAX_DEFINITIONS:
        raise BadInput(f"there are {len(let)} definitions; the limit is {MAX_DEFINITIONS}")
    scope = Scope(_declared(given))
    for definition in let:
        scope = _define(scope, definition, scales)
    return scope
