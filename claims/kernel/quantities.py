"""The numbers that have a name and depend only on X and S."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import mul
from types import MappingProxyType

from flint import fmpq

from claims.kernel import numbers
from claims.kernel.design import Design
from claims.kernel.matrices import Matrix
from claims.kernel.numbers import ZERO, Real, Undefined


@dataclass(frozen=True)
class Quantity:
    latex: str
    degree: int | None  # multiplying X by a multiplies it by a**degree; None if there is no such law
    compute: Callable[[Design, tuple[int, ...]], Real]  # from X and S; raises Undefined


def _mean_squares(design: Design) -> list[fmpq]:
    return [design.total("n", map(mul, column, column)) / design.size("n") for column in design.columns]


def _gram(design: Design) -> Matrix:
    return (design.operator.T @ design.operator).scaled(fmpq(1, design.size("n")))


def least_curvature(design: Design) -> Real:
    if "c_min" not in design.known:
        full = design.independent(range(design.d))
        design.known["c_min"] = numbers.greatest([_gram(design).least_eigenvalue(), ZERO]) if full else ZERO
    return design.known["c_min"]


def _incoherence(design: Design, S: tuple[int, ...]) -> Real:
    excess = _gram(design) - Matrix.identity(design.counts["d"])
    return max(size for column in excess.column_entries() for size, _ in column)


def _irrepresentable(design: Design, S: tuple[int, ...]) -> Real:
    if not S:
        raise Undefined("irrepresentable does not exist when s == 0")
    X = design.operator
    return (X.keeping({*S}).pseudoinverse() @ X.keeping({*range(design.d)} - {*S})).greatest_column_sum()


QUANTITIES = MappingProxyType(
    {
        "c_min": Quantity(r"c_{\min}", 2, lambda design, S: least_curvature(design)),
        "c_max": Quantity(r"c_{\max}", 2, lambda design, S: design.operator.squared_norm() * fmpq(1, design.size("n"))),
        "col_min": Quantity(r"\mathrm{col}_{\min}", 1, lambda design, S: numbers.sqrt(min(_mean_squares(design)))),
        "col_max": Quantity(r"\mathrm{col}_{\max}", 1, lambda design, S: numbers.sqrt(max(_mean_squares(design)))),
        "rank": Quantity(r"\mathrm{rank}(X)", 0, lambda design, S: fmpq(design.operator.rank())),
        "incoherence": Quantity(r"\mathrm{incoh}", None, _incoherence),
        "irrepresentable": Quantity(r"\mathrm{irrep}", 0, _irrepresentable),
    }
)
