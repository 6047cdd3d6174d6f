"""A claim as a Hypothesis property: a strategy for its instances, and its predicate. Neither uses the prover."""
