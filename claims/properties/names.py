"""Values for the free names of a claim. `_value` is the one place that knows how each kind of name is drawn."""

from typing import Any

from claims.core.model import COLUMN, POSITIVE
from claims.core.sorts import NUMBER, Indices, Numbers, Sets, Sort, Vectors
from claims.kernel.evaluate.instance import Instance
from claims.properties.model import MAGNITUDES
from claims.search.edits import changed
from claims.syntax.statement import GAUSSIAN, Statement
from strategies.entries import GAUSSIAN as QUANTILES
from strategies.entries import INTEGERS, NONZERO, ONE, SIGNS, ZERO, Choose, pick, scale, take
from strategies.sets import build_set

_MOST_SIGNS = 4  # rows of a Rademacher law, of which each doubles the problems to solve


def _vector(choose: Choose, length: int, related: list[Any]) -> list[Any]:
    """Entries of its own, or a multiple of another vector, or near one: an inequality is often tight there."""
    own, other = pick(choose, ((ONE, ZERO), (ONE, ZERO), (ONE, ZERO), (ZERO, ONE), (ZERO, -ONE), (ONE, ONE)))
    entries = scale(pick(choose, MAGNITUDES), take(choose, pick(choose, (INTEGERS, SIGNS, NONZERO, QUANTILES)), length))
    return [own * x + other * y for x, y in zip(entries, pick(choose, related), strict=True)]


def _value(choose: Choose, label: str, sort: Sort, model: Instance, earlier: list[Any]) -> Any:
    """`earlier` are the values of the names of this kind that are drawn already."""
    design = model.design
    match sort:
        case Numbers():
            size = pick(choose, MAGNITUDES) * pick(choose, (ONE, ONE, model.scalars["lam"]))
            return size if label in POSITIVE else size * pick(choose, (ONE, ONE, ONE, -ONE, ZERO))
        case Vectors(sizes=("d",)):
            return _vector(choose, design.d, [model.theta_star, *earlier])
        case Vectors(sizes=("n",)):
            return _vector(choose, design.n, [model.eps, *earlier])
        case Sets(sizes=("d",)):
            support = frozenset(j for j, x in enumerate(model.theta_star) if x)
            return build_set(choose, design.d, pick(choose, [support, *earlier]))
        case Indices():
            return choose(design.d)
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
    scalars = _free_scalars(choose, setting)
    free: list[tuple[str, Sort]] = [(label, NUMBER) for label in scalars if label != "lam"]
    free += [("j", COLUMN)] if "j" in setting.names else []
    free += [(label, setting.free[label]) for label in (*setting.free_sets, *dict(setting.free_vectors))]
    law = _law(choose, setting, model)
    values = {"lam": ZERO if setting.zero_penalty else model.scalars["lam"], "j": 0}
    by_kind: dict[Sort, list[Any]] = {}
    for label, sort in free:
        earlier = by_kind.setdefault(sort, [])
        values[label] = _value(choose, label, sort, model, earlier)
        earlier.append(values[label])
    return changed(
        model,
        scalars={label: values[label] for label in scalars},
        vectors={label: values[label] for label, _ in setting.free_vectors},
        sets={label: values[label] for label in setting.free_sets},
        j=values["j"],
        law=law,
    )
