"""Logarithms and squares."""

from claims.library.lemma import Lemma

LEMMAS = (
    Lemma(
        "log is increasing",
        "a < b and log(a) < log(b) or a == b and log(a) == log(b) or a > b and log(a) > log(b)",
        "a > 0 and b > 0",
        hints=("exp(log(a)) == a and exp(log(b)) == b",),
    ),
    Lemma(
        "log of a product",
        "log(a * b) == log(a) + log(b)",
        "a > 0 and b > 0",
        hints=("exp(log(a * b)) == exp(log(a) + log(b))",),
    ),
    Lemma("log lies below its tangent", "log(a) <= a - 1", "a > 0", hints=("exp(log(a)) >= 1 + log(a)",)),
)
