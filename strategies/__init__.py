"""Hypothesis strategies for Lasso problems in exact rationals. They shrink towards small, readable numbers."""

from strategies.design import DESIGNS, designs
from strategies.entries import rationals
from strategies.large import large_problem
from strategies.problem import Problem, batches, problems
from strategies.sets import SETS, index_sets
from strategies.signal import NOISES, PARAMETERS, PENALTIES, noises, parameters, penalties

__all__ = [
    "DESIGNS",
    "NOISES",
    "PARAMETERS",
    "PENALTIES",
    "SETS",
    "Problem",
    "batches",
    "designs",
    "index_sets",
    "large_problem",
    "noises",
    "parameters",
    "penalties",
    "problems",
    "rationals",
]
