"""X, theta_star, eps and lam from a sequence of choices, of which 0 is always the simplest.

The few choices that set the character of a problem come first and the entries last, so that Hypothesis can change one
without shifting the meaning of the others.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from flint import fmpq

from claims.kernel.evaluate.algebra.matrices import Rationals
from claims.kernel.evaluate.design.matrix import Design
from claims.kernel.evaluate.instance import Instance, Regression
from claims.search.edits import noise_for
from strategies.design import DESIGNS, build_design, curved_columns
from strategies.entries import INTEGERS, NONZERO, ONE, SIGNS, ZERO, Choose, pick, scale, table, take
from strategies.signal import NOISES, build_noise, largest_correlation, response

MAGNITUDES = table("1 2 1/2 3 1/3 4 1/4 3/2 3/4 10 1/10 100 1/100")
_UNITS = table("1 1 1 1 2 1/2 1/4 10 1/10 100")
_DESIGN_UNITS = table("1 1 1 1 1 1 1 1 2 2 1/2 1/2 1/4 1/4 10 10 1/10 1/10 100 0")
_LENGTHS = (1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6)
_KEPT = 24  # a row or a column is dropped by one choice in this many, which lets the shrinker drop any of them
_OPPOSED = "opposed"
_ON_THE_PATH = table("1 1/2 3/4 1/4 1/10 1/100")


@dataclass(frozen=True)
class Family:
    """The options for each part of a problem. One that is listed twice is drawn twice as often."""

    rows: Sequence[int] = _LENGTHS
    columns: Sequence[int | None] = _LENGTHS  # None: as many as rows
    designs: Sequence[str] = (*["small-integer"] * 3, *DESIGNS, "duplicate", "wide-re")
    # What the entries of theta_star are drawn from. With nothing to draw from, it is the first unit vector.
    entries: Sequence[Rationals] = (INTEGERS, NONZERO, (ZERO, ZERO, *NONZERO[:4]), SIGNS)
    noises: Sequence[str] = (*NOISES, "gaussian", _OPPOSED)
    tight: Sequence[bool] = (True, False)  # whether scalars sit on the boundary of their hypotheses
    # The signal, as a multiple of that at which the solution leaves zero. None leaves it as it is drawn.
    signals: Sequence[fmpq | None] = (None,) * 6 + table("1 2 1/2 11/10 10")
    # lam, as a multiple of the least penalty at which the solution is zero. None draws it freely.
    penalties: Sequence[fmpq | None] = (None,) * 12 + _ON_THE_PATH


# Independent draws seldom line up as the worst case of a bound does, so each other family lines some of them up.
FAMILIES = {
    "unrelated parts": Family(),
    "noise against a signal at the threshold": Family(
        rows=(1, 2, 2, 3, 4, 5, 6, 8),
        columns=(1, None, None),
        designs=("orthogonal", "orthogonal", "hadamard", "equicorrelated"),
        entries=(SIGNS, SIGNS, INTEGERS[:3]),
        noises=(_OPPOSED, _OPPOSED, _OPPOSED, "zero", "rademacher"),
        tight=(True, True, True, False),
        signals=table("1 1 2 11/10 3/2 9/10"),
    ),
    "noise towards a correlated column": Family(
        rows=(2, 2, 2, 3),
        columns=(None,),
        designs=("small-integer", "nearly-collinear", "nearly-collinear"),
        entries=(INTEGERS, (), (), ()),
        noises=(_OPPOSED,),
        tight=(True,),
        signals=table("1 2 1000 1000000 1000000000"),
    ),
    "along the solution path": Family(
        rows=(2, 3, 3, 4),
        columns=(None,),
        designs=("small-integer", "gaussian"),
        noises=("zero", "gaussian"),
        tight=(False,),
        signals=(None,),
        penalties=table("1/4 1/10 1/30 1/100"),
    ),
}
_DRAWN = [FAMILIES["unrelated parts"], *FAMILIES.values()]


@dataclass(frozen=True)
class Model:
    instance: Instance
    tight: bool
    signal: fmpq | None


def _opposed(design: Design, theta: Rationals) -> Rationals:
    """Noise whose correlations are of one size: against the signal, and towards the columns that could replace it."""
    leaks = design.transposed_times(design.times(theta))
    signs = [-ONE if x > ZERO or (not x and leak < ZERO) else ONE for x, leak in zip(theta, leaks, strict=True)]
    try:
        return noise_for(design, signs)
    except ZeroDivisionError:  # dependent columns cannot have just any correlations
        return design.times(signs)


def _kept(choose: Choose, count: int) -> list[int]:
    return [k for k in range(count) if count == 1 or choose(_KEPT)] or [0]


def draw_no_model(choose: Choose) -> Model:
    """For a claim that does not use the Lasso's data."""
    return Model(Instance(scalars={"lam": pick(choose, MAGNITUDES)}), pick(choose, Family.tight), None)


def draw_model(choose: Choose) -> Model:
    family = pick(choose, _DRAWN)
    n = pick(choose, family.rows)
    d = pick(choose, family.columns) or n
    kind, entries, noise = pick(choose, family.designs), pick(choose, family.entries), pick(choose, family.noises)
    tight, signal = pick(choose, family.tight), pick(choose, family.signals)
    x_unit, theta_unit, eps_unit = pick(choose, _DESIGN_UNITS), *take(choose, _UNITS, 2)
    lam, penalty = pick(choose, MAGNITUDES), pick(choose, family.penalties)

    X = build_design(choose, kind, n, d)
    width = curved_columns(len(X)) if kind == "wide-re" else len(X[0])
    theta = take(choose, tuple(entries), width) if entries else (ONE,)
    theta += (ZERO,) * (len(X[0]) - len(theta))
    eps = () if noise == _OPPOSED else build_noise(choose, noise, X)
    rows, columns = _kept(choose, len(X)), _kept(choose, len(X[0]))

    X = [tuple([X[i][j] * x_unit for j in columns]) for i in rows]
    if not any(map(any, X)):  # X == 0 teaches little, so it is not what the entries shrink to
        X[0] = (x_unit, *X[0][1:])
    design, theta = Design(X), scale(theta_unit, [theta[j] for j in columns])
    eps = scale(eps_unit, [eps[i] for i in rows] if eps else _opposed(design, theta))
    if penalty is not None:
        lam = penalty * largest_correlation(X, response(X, theta, eps)) or lam
    return Model(Instance(Regression(design, theta, eps), {"lam": lam}), tight, signal)
