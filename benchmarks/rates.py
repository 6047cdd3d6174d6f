"""Draws docs/rates.svg, the prediction error against n beside the slow and fast bounds: python benchmarks/rates.py"""

from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from claims.core.sorts import NUMBER
from claims.kernel.evaluate.truth import TRUE
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import bounds
from claims.properties.predicate import read
from claims.solve.lasso import Solver
from claims.syntax.read.parse import parse
from claims.syntax.statement import Statement
from strategies import large_problem

D, S, SEEDS = 1000, 2, range(5)
SIZES = (100, 140, 200, 280, 400)
DESIGNS = {"wide-re": "support orthogonal to the rest", "normalised": "independent random signs"}
ERROR = "norm2(X @ Delta)**2 / n"
BOUNDS = {
    "slow bound, 4 λ ‖θ*‖₁": "4 * lam * norm1(theta_star)",
    "fast bound, 9 λ² s / κ": "9 * lam**2 * s / kappa",
    "fast bound, 4 λ² s / compat(3)": "4 * lam**2 * s / compat(3)",
}
SETTING = Statement("0 == 0", ("lam >= 2 * norminf(X.T @ eps) / n", "kappa > 0"))


def measure(design, n, seed):
    """The certified error and the low end of each bound. It stops unless every bound certainly holds."""
    problem = large_problem(n, D, S, seed=seed, design=design, sigma="1/4")
    world = World(SETTING, read(SETTING, problem), Solver())
    if any(world.judge(parse(f"{ERROR} <= {bound}")) is not TRUE for bound in BOUNDS.values()):
        raise SystemExit(f"a bound is not certified at n = {n}, seed {seed}")
    return [float(bounds(world.value(parse(term, sort=NUMBER)))[0]) for term in (*BOUNDS.values(), ERROR)]


def panel(axes, design):
    medians = np.array([np.median([measure(design, n, seed) for seed in SEEDS], axis=0) for n in SIZES])
    for label, values in zip([*BOUNDS, "error, ‖XΔ‖² / n"], medians.T, strict=True):
        legend = f"{label}: slope {np.polyfit(np.log(SIZES), np.log(values), 1)[0]:.2f}"
        axes.loglog(SIZES, values, "o-", label=legend, color=None if label in BOUNDS else "black")
        print(f"{design}, {legend}")
    axes.set_xticks(SIZES, map(str, SIZES))
    axes.set_xticks([], minor=True)
    axes.set(xlabel="n", title=DESIGNS[design])
    axes.legend(frameon=False, loc="upper center", bbox_to_anchor=(0.5, -0.15))


def main():
    figure = Figure(figsize=(9, 3.8))
    figure.suptitle(f"d = {D}, s = {S}; medians over seeds {SEEDS[0]} to {SEEDS[-1]}", y=1.02)
    for axes, design in zip(figure.subplots(1, 2, sharey=True), DESIGNS, strict=True):
        panel(axes, design)
    with matplotlib.rc_context({"svg.hashsalt": "rates", "svg.fonttype": "none"}):
        path = Path(__file__).parent.parent / "docs/rates.svg"
        figure.savefig(path, bbox_inches="tight", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
