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

eigenvalue = Claim(
    "curvature/smallest-eigenvalue",
    assume="c_min >= a > 0",
    scalars="a",
    printed="eigmin(X.T @ X) >= a",
    corrected="eigmin(X.T @ X / n) >= a",
    expect="proved",
    expect_corrected="proved",
    title="Curvature in all directions bounds the smallest eigenvalue",
    where="line 92",
    note="The 1/n of line 68 is missing, which makes the line weaker than meant by a factor n.",
)

Claim(
    "curvature/smallest-eigenvalue/converse",
    "norm2(X @ v)**2 / n >= a * norm2(v)**2",
    assume="eigmin(X.T @ X) >= a > 0",
    scalars="a",
    vectors="v",
    expect="refuted",
    variant_of=eigenvalue,
    title="Without its 1/n, the eigenvalue bound does not give the curvature back",
    where="lines 88-92",
)
