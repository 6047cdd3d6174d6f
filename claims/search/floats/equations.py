"""Newton's method on a batch, for the hypotheses that are equations."""

from collections.abc import Sequence

import numpy as np

from claims.core.terms import Expr
from claims.search.floats.arrays import added, pseudoinverse, times
from claims.search.floats.batch import Batch
from claims.search.plan import comparisons, is_linear, plan, residual


def _residuals(batch: Batch, equations: Sequence[Expr]) -> np.ndarray:
    parts = (comparisons(each, batch.counted_bodies, lambda other: batch.margin(other) > 0) for each in equations)
    pairs = (pair for part in parts for pair in part if residual(pair[1]))
    return np.vstack(
        [np.where(inside, batch.value(residual(each) or each), 0) + np.zeros(batch.size) for inside, each in pairs]
    )


def solved_batch(batch: Batch) -> Batch:
    """The batch with each planned array moved by the least that meets its equations."""
    for label, equations in plan(batch.setting).items():
        linear = all(is_linear(batch.setting, label, each) for each in equations)
        shape = batch.given[label].shape
        for _ in range(1 if linear else 4):
            x = batch.given[label].reshape(-1, batch.size)
            step = (np.abs(x).max(0) + 1e-3) * (1 if linear else 1e-6)
            trials = np.hstack([x, *(x + axis[:, None] * step for axis in np.eye(len(x)))])
            repeated = batch.repeated(len(x) + 1, **{label: trials.reshape(*shape[:-1], -1)})
            values = _residuals(repeated, equations).reshape(-1, len(x) + 1, batch.size)
            slopes = added(values[:, 1:], -values[:, :1]) / step
            batch = batch.giving(**{label: added(x, -times(pseudoinverse(slopes), values[:, 0])).reshape(shape)})
    return batch
