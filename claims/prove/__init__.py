"""Proofs for every n and d: norms and inner products become real unknowns, and z3 derives the claim from base facts."""
