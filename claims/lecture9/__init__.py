"""Lecture 9 of CMU 36-755 (Fall 2016) as claims. Line numbers refer to the audited copy, a transcription."""

from claims import Chain, Claim
from claims.lecture9 import basic_inequality, estimation, estimator, fast_rate, restricted_eigenvalue, slow_rate, tuning

TITLE = "Lecture 9: the Lasso"
ABOUT = (
    "CMU 36-755, Advanced Statistical Theory, Fall 2016, Lecture 9 (lecturer Alessandro Rinaldo, scribe Neil Spencer). "
    "The audited copy is a transcription: 'as printed' and the line numbers refer to it, and a slip may be its own."
)
REMARKS = (
    "Lines 28 and 30: Equation (1) is (9.1).",
    "Line 30: the fit belongs to the minimum, so 'maximizing value' should say minimising.",
    "Lines 32, 50 and 52: Lemma 1.1 is Lemma 9.1, and Theorem 1.2 is Theorem 9.2.",
    "Line 56: D stands for d.",
    "Line 94: s stands for the set S.",
    "Line 111: one Δ lacks its hat.",
    "Line 119: one λ is garbled.",
)
CLAIMS = list(
    dict.fromkeys(
        claim
        for section in (estimator, basic_inequality, slow_rate, tuning, estimation, restricted_eigenvalue, fast_rate)
        for claim in vars(section).values()
        if isinstance(claim, Claim | Chain)
    )
)
