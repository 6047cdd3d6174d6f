"""Tail bounds for sub-Gaussian noise, at a given level and with a given probability."""

from claims.library.lemma import Lemma

_TAIL = "exp(-a**2 / (2 * sigma**2 * b))"
_POSITIVE = "a >= 0 and b > 0"
# What is bounded, how many one-sided linear events cover it, and what makes b a bound on each variance.
FORMS = {
    "one side": ("dot(p, eps)", "1", "norm2(p)**2 <= b"),
    "both sides": ("abs(dot(p, eps))", "2", "norm2(p)**2 <= b"),
    "columns": ("norminf(Z.T @ eps)", "2 * d", "all(norm2(Z[:, l])**2 <= b for l in range(d))"),
    "some columns": ("norminf((Z.T @ eps)[T])", "2 * len(T)", "len(T) > 0 and all(norm2(Z[:, l])**2 <= b for l in T)"),
    "noise": ("norminf(eps)", "2 * n", "b >= 1"),
}
_COORDINATES = {"columns": ("Z.T @ eps", "range(d)"), "some columns": ("Z.T @ eps", "T"), "noise": ("eps", "range(n)")}


def _by_union(form: str, vector: str, domain: str) -> tuple[str, ...]:
    event = f"abs(({vector})[l]) >= a"
    return (
        f"{form} < a or any({event} for l in {domain})",
        f"prob({form} >= a) <= prob(any({event} for l in {domain}))",
        f"all(prob({event}) <= 2 * {_TAIL} for l in {domain})",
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
