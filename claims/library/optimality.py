"""What optimality says of a minimiser's coordinates. Here u is minus the gradient of the loss, and v a minimiser."""

from claims.library.lemma import Lemma

_KKT = "norminf(u) <= a and dot(u, v) == a * norm1(v)"

LEMMAS = (
    Lemma(
        "KKT conditions/in one coordinate",
        "v[i] == 0 or v[i] > 0 and u[i] == a or v[i] < 0 and u[i] == -a",
        _KKT,
        hints=("sum(a * abs(v) - u * v) == 0", "a * abs(v[i]) - u[i] * v[i] <= 0"),
    ),
    Lemma(
        "KKT conditions/on the support",
        "dot(u, sign(v)) == a * norm0(v)",
        _KKT,
        hints=(
            "sum(a * abs(v) - u * v) == 0",
            "a * abs(v) - u * v <= 0",
            "u * sign(v) == a * abs(sign(v))",
            "sum(u * sign(v) - a * abs(sign(v))) == 0",
        ),
    ),
    # Stored certificates cite it by this name. The prover writes its two steps out.
    Lemma("Carathéodory's theorem", "some(norm0(theta_hat) <= rank)"),
)
