"""Values for the free names of a claim. `_value` is the one place that knows how each kind of name is drawn."""

from collections.abc import Mapping
from typing import Any

from claims.core.model import COLUMN, COLUMNS, PARAMETER, POSITIVE, RESPONSE
from claims.core.sorts import NUMBER, Indices, Matrices, Numbers, Partitions, Sets, Size, Sort, Vectors
from claims.kernel.evaluate.instance import Instance
from claims.properties.model import MAGNITUDES
from claims.search import groups
from claims.search.edits import assembled, in_rows, matrices, vectors
from claims.search.functions import applications, tabulated
from claims.solve.lasso import Solver
from claims.syntax.statement import GAUSSIAN, Statement
from strategies.entries import GAUSSIAN as QUANTILES
from strategies.entries import INTEGERS, NONZERO, ONE, SIGNS, ZERO, Choose, pick, scale, take
from strategies.sets import build_set

_LENGTHS = (1, 2, 2, 2, 3, 3, 4)
_MOST_SIGNS = 4  # rows of a Rademacher law, of which each doubles the problems to solve


def _vector(choose: Choose, length: int, related: list[Any]) -> list[Any]:
    """Entries of its own, or a multiple of another vector, or near one: an inequality is often tight there."""
    own, other = pick(choose, ((ONE, ZERO), (ONE, ZERO), (ONE, ZERO), (ZERO, ONE), (ZERO, -ONE), (ONE, ONE)))
    entries = scale(pick(choose, MAGNITUDES), take(choose, pick(choose, (INTEGERS, SIGNS, NONZERO, QUANTILES)), length))
    return [own * x + other * y for x, y in zip(entries, pick(choose, related), strict=True)]


def _matrix(choose: Choose, rows: int, columns: int, related: list[Any]) -> list[Any]:
    """As a vector of its entries, and now and then symmetric."""
    flattened = [[x for row in other for x in row] for other in related]
    identity = [ONE * (i == k) for i in range(rows) for k in range(columns)]
    entries = in_rows(_vector(choose, rows * columns, [identity, *flattened]), columns)
    if rows == columns and pick(choose, (False, False, True)):
        return [[entries[min(i, k)][max(i, k)] for k in range(rows)] for i in range(rows)]
    return list(entries)


def _value(choose: Choose, label: str, sort: Sort, lengths: Mapping[Size, int], related: list[Any]) -> Any:
    """`related` are values of this sort that are drawn already."""
    shape = [lengths[size] for size in sort.sizes if size in lengths]
    match sort:
        case Numbers():
            size = pick(choose, MAGNITUDES) * pick(choose, (ONE, ONE, related[0]))
            return size if label in POSITIVE else size * pick(choose, (ONE, ONE, ONE, -ONE, ZERO))
        case Vectors():
            return _vector(choose, shape[0], related or [[ONE] * shape[0]])
        case Matrices():
            return _matrix(choose, shape[0], shape[1], related)
        case Sets():
            return build_set(choose, shape[0], pick(choose, related or [frozenset({0})]))
        case Partitions():
            return groups.drawn(choose, shape[0])
        case Indices():
            return choose(shape[0])
    raise NotImplementedError(f"no value is drawn for {label}, which is {sort}")


def _free_scalars(choose: Choose, setting: Statement) -> list[str]:
    """An equation such as a**2 == 4 defines one root. A start of either sign lets `settle` find the other."""
    defined = setting.definitions
    roots = [label for label, (_, value) in defined.items() if "sqrt" in value.ops and label not in POSITIVE]
    return [label for label in setting.free_scalars if label not in defined or (label in roots and choose(2))]


def _law(choose: Choose, setting: Statement, model: Instance) -> str:
    if not setting.probabilistic:
        return model.law
    if setting.noise == GAUSSIAN:
        return GAUSSIAN
    law = pick(choose, ("rademacher", "rademacher", "spike"))
    return law if model.design.n <= _MOST_SIGNS else "spike"


def with_free_names(choose: Choose, setting: Statement, model: Instance) -> Instance:
    """`model` has lam, and the Lasso's data if the claim uses them."""
    counts = {size: model.counts.get(size) or (1,) * pick(choose, _LENGTHS) for size in setting.sizes}
    lengths = {size: len(each) for size, each in counts.items()}
    scalars = _free_scalars(choose, setting)
    free: list[tuple[str, Sort]] = [(label, NUMBER) for label in scalars if label != "lam"]
    free += [("j", COLUMN)] if "j" in setting.names else []
    arrays = (*setting.free_sets, *dict(setting.free_vectors), *setting.free_matrices, *setting.free_groups)
    free += [(label, setting.free[label]) for label in arrays]
    law = _law(choose, setting, model)
    values: dict[str, Any] = {"lam": ZERO if setting.zero_penalty else model.scalars["lam"], "j": 0}
    by_sort: dict[Sort, list[Any]] = {NUMBER: [model.scalars["lam"]]}
    if model.regression:
        support = frozenset(j for j, x in enumerate(model.theta_star) if x)
        by_sort |= {PARAMETER: [model.theta_star], RESPONSE: [model.eps], COLUMNS: [support]}
    for label, sort in free:
        related = by_sort.setdefault(sort, [])
        values[label] = _value(choose, label, sort, lengths, related)
        related.append(values[label])
    sets = {label: values[label] for label in setting.free_sets}
    parts = {label: values[label] for label in setting.free_groups}
    drawn = assembled(
        Instance(scalars={label: values[label] for label in scalars}, sets=sets, j=values["j"], law=law, groups=parts),
        counts,
        matrices(model) | {label: values[label] for label in setting.free_matrices},
        vectors(model) | {label: values[label] for label, _ in setting.free_vectors},
    )
    lengths = {size: len(each) for size, each in drawn.all_counts.items()}
    needed = {f: len(applications(setting, lengths, f)) + 1 for f in setting.free_functions}
    tables = {f: _vector(choose, count, [[ONE] * count]) for f, count in needed.items()}
    return tabulated(setting, drawn, tables, Solver()).instance if tables else drawn
