"""Every name that a formula may use."""

from collections.abc import Collection
from dataclasses import dataclass
from types import MappingProxyType

from claims.kernel.quantities import QUANTITIES
from claims.kernel.terms import OVER_NOISE, Expr, Kind, X


@dataclass(frozen=True)
class Word:
    kind: Kind
    latex: str
    # The powers of a and b by which it changes when X is multiplied by a and Y by b. None: the hypotheses say.
    scaling: tuple[int | None, int] | None


_PARAMETER = (-1, 1)

WORDS = MappingProxyType(
    {
        "X": Word("nd", "X", (1, 0)),
        "S": Word("set", "S", (0, 0)),
        "Y": Word("n", "Y", (0, 1)),
        "eps": Word("n", r"\epsilon", (0, 1)),
        "theta_star": Word("d", r"\theta^\ast", _PARAMETER),
        "theta_hat": Word("d", r"\hat\theta", _PARAMETER),
        "theta_alt": Word("d", r"\tilde\theta", _PARAMETER),
        "Delta": Word("d", r"\Delta", _PARAMETER),
        "n": Word("number", "n", (0, 0)),
        "d": Word("number", "d", (0, 0)),
        "s": Word("number", "s", (0, 0)),
        "j": Word("column", "j", (0, 0)),
        "lam": Word("number", r"\lambda", (1, 1)),
        "kappa": Word("number", r"\kappa", (2, 0)),
        "C": Word("number", "C", None),
        "t": Word("number", "t", None),
        "delta": Word("number", r"\delta", (0, 0)),
        "sigma": Word("number", r"\sigma", (0, 1)),
    }
    | {label: Word("number", quantity.latex, (quantity.degree, 0)) for label, quantity in QUANTITIES.items()}
)

RESERVED = frozenset({*WORDS, "Sc", "range"})
# A user's names are stored beside these.
INSTANCE_KEYS = ("row_counts", "column_counts", "law", "multipliers", "outcomes", "witnesses", "certificates")

POSITIVE = ("sigma", "delta", "C", "t", "lam")
MINIMISERS = frozenset({"theta_hat", "theta_alt", "Delta"})
NOISY = MINIMISERS | {"eps", "Y"}


def noisy_names(expr: Expr, noisy: frozenset[str] = NOISY) -> set[str]:
    """The names outside any `prob` and `expectation` that depend on the noise."""
    return {node.label for node in expr.walk(OVER_NOISE) if node.op == "name" and node.label in noisy}


def depends_on_minimiser(expr: Expr, labels: Collection[str], penalised: bool) -> bool:
    """False only if all minimisers of a Lasso, which `labels` name, give `expr` one value.

    They share their fit, and if the penalty is positive their norm1.
    """

    def beyond_fit(vector: Expr) -> bool:
        if vector.op in ("+", "-", "neg"):
            return any(map(beyond_fit, vector.args))
        return vector.op != "name" and depends_on_minimiser(vector, labels, penalised)

    if expr.op == "prob" or expr.names.isdisjoint(labels):
        return False
    if expr.op == "@" and expr.args[0] is X:
        return beyond_fit(expr.args[1])
    if penalised and expr.op == "norm1" and expr.args[0].op == "name" and expr.args[0].label != "Delta":
        return False
    return expr.op == "name" or any(depends_on_minimiser(arg, labels, penalised) for arg in expr.args)
