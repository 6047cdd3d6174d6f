"""The exact value of a term on one instance. Whatever this calls false is a counterexample."""
