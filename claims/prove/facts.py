"""The base facts: all that a proof takes on trust about the Lasso. Each is property-tested on certified instances."""

from dataclasses import replace

from claims.kernel.fact import Fact
from claims.kernel.quantities import QUANTITIES


def _relating(name: str, formula: str, *on: str, tier: int = 0, either_length: bool = True) -> Fact:
    return Fact(name, formula, either_length=either_length, on=on, opens=False, tier=tier)


def _kkt(theta: str) -> list[Fact]:
    name, residual, on = "KKT conditions", f"(Y - X @ {theta})", (f"norm1({theta})",)
    pull = f"(X.T @ {residual})[j]"
    return [
        Fact(name, f"dot({residual}, X @ u) >= mu * (norm1({theta}) - norm1({theta} - u))", on=on, tier=1),
        Fact(name, f"dot({residual}, X @ u) <= mu * (norm1({theta} + u) - norm1({theta}))", on=on, tier=1, opens=False),
        Fact(name, f"dot({residual}, X @ {theta}) == mu * norm1({theta})", on=on, tier=2),
        Fact(name, f"norminf(X.T @ {residual}) <= mu", on=on, tier=2),
        Fact(name, f"-mu <= {pull} <= mu and ({theta}[j] <= 0 or {pull} == mu)", on=on, tier=1),
        Fact(name, f"{theta}[j] >= 0 or {pull} == -mu", on=on, tier=1),
    ]


_NUMBERS = [
    Fact("counting", "n >= 1 and (n == 1 or n >= 2)", on=("n",)),
    Fact("counting", "d >= 1 and (d == 1 or d >= 2)", on=("d",)),
    Fact("counting", "s == 0 or s == 1 or s >= 2", on=("s",)),
    Fact("counting", "s == d or s <= d - 1", on=("s", "d")),
    Fact("counting", "d <= n or d >= n + 1", on=("n", "d"), tier=2),
    Fact("division", "b * (1 / b) == 1", on=("a / b",)),
    Fact("square root", "sqrt(a) * sqrt(a) == a", on=("sqrt(a)",)),
    Fact("absolute value", "(a >= 0 and abs(a) == a) or (a <= 0 and abs(a) == -a)", on=("abs(a)",)),
    Fact(
        "sign",
        "(a > 0 and sign(a) == 1) or (a == 0 and sign(a) == 0) or (a < 0 and sign(a) == -1)",
        on=("sign(a)",),
    ),
    Fact("maximum", "(a >= b and max(a, b) == a) or (a <= b and max(a, b) == b)", on=("max(a, b)",)),
    Fact("minimum", "(a <= b and min(a, b) == a) or (a >= b and min(a, b) == b)", on=("min(a, b)",)),
    Fact("log is increasing", "(a > 1 and log(a) > 0) or (a <= 1 and log(a) <= 0)", on=("log(a)",)),
    Fact("log is increasing", "a < 1 or log(a) >= 0", on=("log(a)",)),
    Fact("log is increasing", "a >= 1 or log(a) < 0", on=("log(a)",), tier=2),
    Fact("log is increasing", "a > b or log(a) <= log(b)", on=("log(a)", "log(b)")),
    Fact("log is increasing", "a >= b or log(a) < log(b)", on=("log(a)", "log(b)")),
    *(_relating("log is increasing", f"log({size}) >= 0", either_length=False) for size in "nd"),
    Fact("exp is increasing", "(a <= 0 and exp(a) <= 1) or (a > 0 and exp(a) > 1)", on=("exp(a)",)),
    Fact("exp is increasing", "a > b or exp(a) <= exp(b)", on=("exp(a)", "exp(b)")),
    Fact("tangents of exp and log", "exp(a) >= 1 + a", on=("exp(a)",), tier=2),
    Fact("tangents of exp and log", "log(a) <= a - 1", on=("log(a)",), tier=2),
]

_NORMS = [
    Fact("Euclidean norm", "norm2(u) * norm2(u) == dot(u, u)", on=("norm2(u)",), either_length=True),
    _relating("Euclidean norm", "dot(u, u) >= 0"),
    _relating("Euclidean norm", "dot(u - v, u - v) >= 0", tier=2),
    _relating("triangle inequality", "norm1(u + v) <= norm1(u) + norm1(v)", "norm1(u)", "norm1(v)"),
    _relating("triangle inequality", "norm1(u - v) <= norm1(u) + norm1(v)", "norm1(u)", "norm1(v)"),
    *(
        _relating("triangle inequality", f"{norm}(u {op} v) <= {norm}(u) + {norm}(v)", f"{norm}(u)", f"{norm}(v)")
        for norm in ("norm0", "norm2", "norminf")
        for op in "+-"
    ),
    *(
        Fact(name, formula.replace("N", norm), on=(on.replace("N", norm),), either_length=True, tier=tier)
        for norm in ("norm1", "norminf")
        for name, formula, on, tier in [
            ("triangle inequality", "N(u + v) <= N(u) + N(v)", "N(u + v)", 2),
            ("homogeneity of norms", "N(a * u) == abs(a) * N(u)", "N(a * u)", 0),
        ]
    ),
    Fact(
        "Hölder's inequality",
        "-norminf(u) * norm1(v) <= dot(u, v) <= norminf(u) * norm1(v)",
        on=("norminf(u)",),
        tier=1,
    ),
    _relating(
        "Hölder's inequality", "-norminf(u) * norm1(v) <= dot(u, v) <= norminf(u) * norm1(v)", "norminf(u)", "norm1(v)"
    ),
    _relating("Cauchy-Schwarz", "-norm2(u) * norm2(v) <= dot(u, v) <= norm2(u) * norm2(v)", "norm2(u)", "norm2(v)"),
    _relating("Cauchy-Schwarz", "dot(u, v)**2 <= dot(u, u) * dot(v, v)", tier=3),
    _relating("Cauchy-Schwarz", "norm1(u[S])**2 <= s * norm2(u)**2", either_length=False),
    _relating("Cauchy-Schwarz", "norm1(u)**2 <= d * norm2(u)**2", "norm1(u)", either_length=False),
    _relating("Cauchy-Schwarz", "norm1(p)**2 <= n * norm2(p)**2", "norm1(p)", either_length=False),
    _relating("Cauchy-Schwarz", "norm1(u)**2 <= norm0(u) * norm2(u)**2", "norm0(u)"),
    _relating("order of the norms", "norminf(u) <= norm2(u)", "norminf(u)"),
    _relating("order of the norms", "norminf(u)**2 <= norm2(u)**2", "norminf(u)"),
    _relating("order of the norms", "norminf(u) <= norm1(u)", "norminf(u)"),
    _relating("order of the norms", "norm2(u)**2 <= norm1(u)**2", "norm1(u)", tier=2),
    _relating("order of the norms", "norm1(u) <= d * norminf(u)", "norminf(u)", either_length=False),
    _relating("order of the norms", "norm2(u)**2 <= d * norminf(u)**2", "norminf(u)", either_length=False),
    _relating("order of the norms", "norm1(u[S]) <= s * norminf(u)", "norminf(u)", either_length=False),
    _relating("order of the norms", "norm1(u) <= norm0(u) * norminf(u)", "norm0(u)"),
    Fact("counting", "norm0(u) <= d and norm0(u[S]) <= s and norm0(theta_star) == s", on=("norm0(u)",)),
    Fact("counting", "norm0(p) <= n", on=("norm0(p)",)),
    *(
        _relating("only zero has norm zero", f"({size} > 0 and norm1(u) > 0) or {size} == norm1(u) == 0", tier=2)
        for size in ("norm0(u)", "norm2(u)**2", "norminf(u)")
    ),
    _relating("only zero has norm zero", "norm2(u)**2 > 0 or dot(u, v) == 0", tier=2),
    _relating("only zero has norm zero", "norm1(u) > 0 or norm2(X @ u)**2 == 0", tier=2, either_length=False),
    _relating("only zero has norm zero", "norm2(u)**2 > 0 or norm2(X @ u)**2 == 0", tier=2, either_length=False),
    _relating("only zero has norm zero", "norm2(p)**2 > 0 or norminf(X.T @ p) == 0", tier=2, either_length=False),
]

_COORDINATES = [
    Fact("splitting over S", "norm1(u) == norm1(u[S]) + norm1(u[Sc])", on=("s", "norm1(u)")),
    Fact("splitting over S", "norm0(u) == norm0(u[S]) + norm0(u[Sc])", on=("s", "norm0(u)")),
    Fact("splitting over S", "norminf(u) == max(norminf(u[S]), norminf(u[Sc]))", on=("s", "norminf(u)"), tier=3),
    _relating("splitting over S", "norminf(u[S]) <= norminf(u)", "norminf(u)", either_length=False),
    _relating("splitting over S", "norminf(u[Sc]) <= norminf(u)", "norminf(u)", either_length=False),
    _relating("definition of S", "s > 0 or norm1(u[S]) == 0", tier=2, either_length=False),
    _relating("definition of S", "s < d or norm1(u[Sc]) == 0", tier=2, either_length=False),
    _relating("definition of S", "s == 0 or norm1(theta_star) > 0", tier=2, either_length=False),
    Fact("definition of S", "(theta_star[j] == 0 and s < d) or (theta_star[j] != 0 and s > 0)", on=("s",), tier=2),
    Fact("definition of S", "u[S][j] == u[j] and theta_star[j] != 0 or u[S][j] == theta_star[j] == 0", on=("u[S][j]",)),
    Fact(
        "definition of S", "u[S][j] == u[j] and theta_star[j] != 0 or u[S][j] == theta_star[j] == 0", on=("u[Sc][j]",)
    ),
    Fact("maximum norm", "-norminf(u) <= u[j] <= norminf(u)", on=("norminf(u)",)),
    Fact("maximum norm", "any(abs(u[k]) == norminf(u) for k in range(d))", on=("norminf(u)",)),
    Fact("sum norm", "norm1(u) == sum(abs(u[k]) for k in range(d))", on=("norm1(u)",), tier=3),
    _relating("sum norm", "-norm1(u) <= u[j] <= norm1(u)", "norm1(u)", either_length=False),
    _relating("Euclidean norm", "u[j]**2 <= norm2(u)**2", tier=2, either_length=False),
    *(Fact("coordinatewise functions", f"{f}(u)[j] == {f}(u[j])", on=(f"{f}(u)[j]",)) for f in ("abs", "sign")),
    Fact("coordinatewise functions", "(u * v)[j] == u[j] * v[j]", on=("(u * v)[j]",)),
    Fact("coordinatewise functions", "dot(sign(u), u) == norm1(u) and norminf(sign(u)) <= 1", on=("sign(u)",), tier=2),
]

_IN_CONE = "norm1(u[Sc]) <= a * norm1(u[S])"
_CURVATURE = [
    Fact(
        "definition of the RE constant", "re(a) * norm2(u)**2 <= norm2(X @ u)**2 / n", _IN_CONE, on=("re(a)",), tier=1
    ),
    Fact("definition of the RE constant", "re(a) == c_min", "s == d", on=("re(a)", "d"), tier=2),
    Fact("definition of the RE constant", "re(a) >= re(b)", "a <= b", on=("re(a)", "re(b)")),
    Fact("definition of the RE constant", "c_min <= re(a)", on=("re(a)", "c_min")),
    Fact("definition of the RE constant", "re(a) <= c_max", on=("re(a)", "c_max")),
    Fact("definition of the RE constant", "re(a) <= col_max**2", on=("re(a)", "col_max")),
    Fact(
        "definition of the compatibility constant",
        "compat(a) * norm1(u[S])**2 <= s * norm2(X @ u)**2 / n",
        _IN_CONE,
        on=("compat(a)",),
        tier=1,
    ),
    Fact("definition of the compatibility constant", "compat(a) >= compat(b)", "a <= b", on=("compat(a)", "compat(b)")),
    Fact("Cauchy-Schwarz", "compat(a) >= re(b)", "a <= b", on=("compat(a)", "re(b)")),
    Fact("Cauchy-Schwarz", "compat(a) >= c_min", on=("compat(a)", "c_min")),
    Fact("extreme eigenvalues", "0 <= c_min and c_min * norm2(u)**2 <= norm2(X @ u)**2 / n", on=("c_min",), tier=1),
    Fact("extreme eigenvalues", "0 <= c_max and c_max * norm2(u)**2 >= norm2(X @ u)**2 / n", on=("c_max",), tier=1),
    Fact("extreme eigenvalues", "0 <= c_min <= c_max", on=("c_min",), tier=2),
    Fact("extreme eigenvalues", "0 <= c_min <= col_min**2", on=("c_min", "col_min")),
    Fact("extreme eigenvalues", "c_max >= col_max**2", on=("c_max", "col_max")),
    Fact("rank of a matrix", "re(a) == 0 or s <= n", on=("re(a)", "n"), tier=2),
    Fact("rank of a matrix", "(c_min > 0 and rank == d) or (c_min == 0 and rank < d)", on=("c_min", "d"), tier=2),
]

# Each of these constants is an extreme of a quotient, and some vector u attains it.
_ATTAINED = [
    Fact(f"{name} is attained", f"{formula} and norm2(u)**2 > 0", assume, on=(term,), exists=True)
    for name, term, assume, formula in [
        ("the RE constant", "re(a)", "s > 0", f"re(a) * norm2(u)**2 == norm2(X @ u)**2 / n and {_IN_CONE}"),
        (
            "the compatibility constant",
            "compat(a)",
            "s > 0",
            f"compat(a) * norm1(u[S])**2 == s * norm2(X @ u)**2 / n and {_IN_CONE} and norm1(u[S]) > 0",
        ),
        ("an extreme eigenvalue", "c_min", "n > 0", "c_min * norm2(u)**2 == norm2(X @ u)**2 / n"),
        ("an extreme eigenvalue", "c_max", "n > 0", "c_max * norm2(u)**2 == norm2(X @ u)**2 / n"),
    ]
]

_PROBABILITY = [
    Fact(
        "union bound",
        "prob(norminf(X.T @ eps) >= a) <= sum(prob(abs(dot(X[:, k], eps)) >= a) for k in range(d))",
        on=("prob(norminf(X.T @ eps) >= a)",),
    ),
    Fact(
        "sub-Gaussian tail",
        "prob(abs(dot(p, eps)) >= a) <= 2 * exp(-a**2 / (2 * sigma**2 * b))",
        "a > 0 and b > 0 and norm2(p)**2 <= b",
        on=("prob(abs(dot(p, eps)) >= a)",),
    ),
]

FACTS = (
    *_kkt("theta_hat"),
    *_kkt("theta_alt"),
    *_NUMBERS,
    *_NORMS,
    *_COORDINATES,
    *_CURVATURE,
    *_ATTAINED,
    *_PROBABILITY,
    *(replace(fact, on=(label, *fact.on)) for label, quantity in QUANTITIES.items() for fact in quantity.facts),
)
