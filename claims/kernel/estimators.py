"""An estimator is any minimiser of an objective under constraints."""

from dataclasses import dataclass
from functools import cached_property

from claims.kernel.terms import Expr, X, call, name, number


@dataclass(frozen=True)
class Estimator:
    """In `objective` and `constraints` the variables range freely. Everywhere else they name one minimiser."""

    variables: tuple[Expr, ...]
    objective: Expr
    constraints: tuple[Expr, ...] = ()
    mu: Expr | None = None  # for a Lasso: its objective is a multiple of norm2(Y - X @ b)**2 / 2 + mu * norm1(b)

    @cached_property
    def labels(self) -> frozenset[str]:
        return frozenset(variable.label for variable in self.variables)

    @cached_property
    def names(self) -> frozenset[str]:
        """The names that the problem depends on."""
        return self.objective.names.union(*(constraint.names for constraint in self.constraints)) - self.labels


def lasso(variable: Expr, loss_scale: Expr, penalty_scale: Expr, penalty: Expr) -> Estimator:
    loss = loss_scale * call("norm2", name("Y", "n") - X @ variable) ** number(2)
    weight = penalty if penalty_scale is number(1) else penalty_scale * penalty
    mu = penalty_scale / (number(2) * loss_scale) * penalty
    return Estimator((variable,), loss + weight * call("norm1", variable), mu=mu)
