"""Two tests for each claim of the lecture, which the plugin makes from the names imported here.

`theorem-9.4/cone`               decides the claim: the kernel checks a proof, or confirms a counterexample.
`theorem-9.4/cone[hypothesis]`   is `@given(claim.instances())` on `claim.holds`, with minimisers from cvxpy. A true
                                 claim must survive it, and a false one must be broken.

The formulas are in claims/lecture9. In tests/lecture the second test is written out for each of the main results.
"""

from claims.lecture9 import ABOUT, CLAIMS, REMARKS, TITLE

__all__ = ["ABOUT", "CLAIMS", "REMARKS", "TITLE"]
