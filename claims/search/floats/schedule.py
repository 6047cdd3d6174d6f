"""Which families evolution searches for a statement, and for how many generations."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from claims.core.model import COLUMNS, ROW, SIZES, D
from claims.core.shapes import loop_depth
from claims.core.sorts import Sets
from claims.core.terms import BINDERS, Expr
from claims.search.floats.batch import is_known
from claims.search.floats.chance import NO_NOISE
from claims.search.floats.euclidean import has_float_minimiser
from claims.search.floats.family import Family
from claims.search.floats.free_family import FreeFamily
from claims.search.floats.lasso_family import LassoFamily, Shape
from claims.search.plan import plan
from claims.solve.programs import has_argmin
from claims.syntax.statement import GAUSSIAN, Statement

# Shape, groups of columns, rows of a dense design, and generations.
_SCHEDULE = (
    (Shape.TRIANGULAR, 1, 0, 20),
    (Shape.COPIES, 1, 0, 40),
    (Shape.TRIANGULAR, 2, 0, 120),
    (Shape.COPIES, 2, 0, 240),
    (Shape.TRIANGULAR, 3, 0, 120),
    (Shape.DENSE, 1, 2, 20),
    (Shape.DENSE, 2, 1, 20),
    (Shape.DENSE, 2, 2, 60),
    (Shape.DENSE, 3, 2, 60),
    (Shape.DENSE, 2, 3, 40),
)
# For any other claim: the first size, each of the others, the most copies of a coordinate, and generations.
_FREE_SCHEDULE = (
    (1, 1, 1, 30),
    (2, 2, 1, 120),
    (2, 2, 10**4, 80),
    (1, 2, 1, 30),
    (2, 1, 1, 30),
    (3, 3, 1, 120),
    (3, 2, 1, 50),
)
# These see more of a matrix than its action on vectors that are constant on each group.
_OF_ENTRIES = {"column", "trace", "rank", "opnorm1", "opnorm2", "opnorminf", "eigmin", "eigmax"}


def _nodes(statement: Statement) -> Iterator[Expr]:
    return (node for term in statement.terms for node in term.walk())


def _takes_copies(statement: Statement) -> bool:
    singles_out = any(node.op in ("==", "!=") and node.args[0].is_index for node in _nodes(statement))
    counts_supports = any("norm0" in term.ops for term in statement.terms[len(statement.parts) :])
    of_entries = statement.ops & _OF_ENTRIES or statement.names & {"incoherence", "irrepresentable"}
    of_entries = of_entries or statement.ops & {"every", "apply"}
    # Nested loops over many columns are slow to check exactly.
    return not (singles_out or counts_supports or of_entries or max(map(loop_depth, statement.parts)) > 1)


def _on_schedule(statement: Statement, dense_only: bool) -> Iterator[tuple[LassoFamily, int]]:
    general = has_argmin(statement)
    idle = any(D in (node.args[1:] if node.label else node.args) for node in _nodes(statement))
    idle &= not statement.names & {"c_min", "col_min", "incoherence"} and statement.ops.isdisjoint({"every", "part"})
    for shape, groups, rows, generations in _SCHEDULE:
        if shape is Shape.DENSE or not (dense_only or (shape is Shape.COPIES and not _takes_copies(statement))):
            family = LassoFamily(statement.setting, shape, groups, rows, max_copies=8 if general else 160)
            family = replace(family, padded=shape is not Shape.DENSE, idle=idle and shape is not Shape.COPIES)
            yield family, max(generations // ((1 + statement.probabilistic) * (groups + 1 if general else 1)), 10)


def _lasso_families(statement: Statement) -> list[tuple[LassoFamily, int]]:
    by_row = any(node.sort is ROW or node.op == "ones" for node in _nodes(statement))
    solving_design = "X" in plan(statement.setting)
    found = list(_on_schedule(statement, by_row or solving_design or "n" in dict(statement.free_vectors).values()))
    if not statement.probabilistic:
        return found

    def under(law: str, plans: list[tuple[LassoFamily, int]], **changes: Any) -> list[tuple[LassoFamily, int]]:
        return [(replace(family, law=law, **changes), generations) for family, generations in plans]

    dense = [each for each in found if each[0].shape is Shape.DENSE]
    if statement.gaussian:
        return under(GAUSSIAN, dense)
    quiet = (
        [each for each in found if each[0].shape is not Shape.DENSE][:3]
        if statement.names & statement.minimisers
        else []
    )
    spikes = under("spike", dense[:1], rows=1, padded=not solving_design) * 2 + under("spike", dense[1:3])
    return [*spikes, *under(NO_NOISE, quiet), *under("rademacher", dense[:3])]


def _free_families(statement: Statement) -> Iterator[tuple[Family, int]]:
    setting, seen = statement.setting, []
    takes_copies = setting.sizes and not (setting.uses_model or setting.free_matrices) and _takes_copies(statement)
    for first, others, copies, generations in _FREE_SCHEDULE:
        lengths = {size: others if place else first for place, size in enumerate(setting.sizes)}
        family = FreeFamily(setting, lengths, copies)
        if family.shapes and family not in seen and (copies == 1 or takes_copies):
            seen.append(family)
            slow = 4 if has_argmin(statement) else 1
            yield family, max(generations // slow, 10) if setting.sizes else 100


def _has_only_lasso_data(statement: Statement) -> bool:
    """Whether all that it chooses lies along the rows or the columns of X, and no set along the rows."""
    sets = {statement.free[label] for label in statement.free_sets}
    sets |= {Sets(statement.free[label].sizes[0]) for label in statement.free_groups}
    plain = not (statement.free_matrices or statement.free_functions) and sets <= {COLUMNS}
    return statement.uses_model and statement.sizes == SIZES and plain


def _has_pairs(family: Family) -> bool:
    return max(family.lengths.values()) > 1 if isinstance(family, FreeFamily) else family.genes["theta_star"] > 1


@lru_cache(maxsize=256)
def families(statement: Statement) -> tuple[tuple[Family, int], ...]:
    """Each with its generations. There are none for a statement that the float guide cannot compute."""
    quantifiers = (node for node in _nodes(statement) if node.op in BINDERS and node.domain.op == "every")
    nested = any("every" in node.body.ops for node in quantifiers)  # their probes would multiply
    if nested or not all(map(is_known, statement.terms)) or (statement.gaussian and "prob" in statement.ops):
        return ()
    if not all(map(has_float_minimiser, statement.own_estimators)):
        return ()
    if statement.free_groups and statement.free_functions:
        return ()
    found: Sequence[tuple[Family, int]]
    if _has_only_lasso_data(statement):
        found = _lasso_families(statement)
    else:
        found = [] if statement.probabilistic else list(_free_families(statement))
    if statement.free_groups:  # with single columns, and again with pairs
        found = [*found, *((replace(each, block=2), generations) for each, generations in found if _has_pairs(each))]
    return tuple(found)
