"""Tail bounds for sub-Gaussian noise, at a given level and with a given probability."""

from claims.library.lemma import Lemma

_TAIL = "exp(-a**2 / (2 * sigma**2 * b))"
_POSITIVE = "a >= 0 and b > 0"
# What is bounded, how many one-sided linear events cover it, and what makes b a bound on each variance.
FORMS = {
    "one side": ("dot(p, eps)", "1", "norm2(p)**2 <= b"),
    "both sides": ("abs(dot(p, eps))", "2", "norm2(p)**2 <= b"),
    "columns": ("norminf(Z.T @ eps)", "2 * m", "all(norm2(Z[:, l])**2 <= b for l in range(m))"),
    "some columns": ("norminf((Z.T @ eps)[T])", "2 * len(T)", "len(T) > 0 and all(norm2(Z[:, l])**2 <= b for l in T)"),
    "noise": ("norminf(eps)", "2 * n", "b >= 1"),
    "columns, one side": ("max(Z.T @ eps)", "m", "all(norm2(Z[:, l])**2 <= b for l in range(m))"),
    "noise, one side": ("max(eps)", "n", "b >= 1"),
}
# What each coordinate contributes, over which indices, and on how many sides.
_COORDINATES = {
    "columns": ("abs((Z.T @ eps)[l])", "range(m)", 2),
    "some columns": ("abs((Z.T @ eps)[l])", "T", 2),
    "noise": ("abs(eps[l])", "range(n)", 2),
    "columns, one side": ("(Z.T @ eps)[l]", "range(m)", 1),
    "noise, one side": ("eps[l]", "range(n)", 1),
}


def _by_union(form: str, coordinate: str, domain: str, sides: int) -> tuple[str, ...]:
    event = f"{coordinate} >= a"
    return (
        f"{form} < a or any({event} for l in {domain})",
        f"prob({form} >= a) <= prob(any({event} for l in {domain}))",
        f"all(prob({event}) <= {sides} * {_TAIL} for l in {domain})",
    )


LEMMAS = (
    *(
        Lemma(
            f"sub-Gaussian tail/{key}",
            f"prob({form} >= a) <= {count} * {_TAIL}",
            f"{_POSITIVE} and {variance}",
            hints=_by_union(form, *_COORDINATES[key]) if key in _COORDINATES else (),
        )
        for key, (form, count, variance) in FORMS.items()
        if count != "1"
    ),
    *(
        Lemma(
            f"sub-Gaussian tail/{key}, with probability c",
            f"prob({form} >= {level}) <= c",
            f"b > 0 and c > 0 and c <= {count} and {variance}",
            hints=(f"log({count} / c) >= 0", f"prob({form} >= {level}) <= {count} * exp(-log({count} / c))"),
        )
        for key, (form, count, variance) in FORMS.items()
        if key != "some columns"
        for level in [f"sigma * sqrt(2 * b * log({count} / c))"]
    ),
)
