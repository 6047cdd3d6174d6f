"""Lines 74-94: the cone, Definition 9.3, and why curvature is asked for only on the cone."""

from claims import Claim

Claim(
    "definition-9.3/condition",
    "norm2(X @ v)**2 / n >= kappa * norm2(v)**2",
    assume=["s > 0", "norm1(v[Sc]) <= 3 * norm1(v[S])"],
    vectors="v",
    expect="proved",
    title="Definition 9.3: curvature on the cone",
    where="lines 78-82",
    note="This is the definition of κ. The search tests the computed enclosures of κ against it.",
)

Claim(
    "definition-9.3/whole-index-set",
    "kappa == 0",
    assume=["s == d", "d > n"],
    expect="proved",
    title="Definition 9.3 as printed is impossible for d > n",
    where="line 80",
    note="S is printed as equal to the whole index set. It should be a subset of it.",
)

Claim(
    "definition-9.3/subset",
    "d > n and kappa > 0",
    exists=True,
    title="Definition 9.3 with a subset S is possible for d > n",
    where="line 80",
)

Claim(
    "intuition/small-fit-small-error",
    "norm2(Delta) == 0",
    assume="norm2(X @ Delta)**2 / n == 0",
    expect="refuted",
    title="A small prediction error forces a small Δ",
    where="line 84",
    note="A 'not' is missing. The remark is read at its limit: no prediction error implies no estimation error.",
)

Claim(
    "intuition/small-fit-large-error",
    "norm2(X @ Delta) == 0 and norm2(Delta) > 0",
    exists=True,
    title="A small prediction error does not force a small Δ",
    where="line 84",
)

Claim(
    "curvature/impossible-when-wide",
    "c_min == 0",
    assume="d > n",
    expect="proved",
    title="Curvature in all directions is impossible for d > n",
    where="lines 88-92",
)
