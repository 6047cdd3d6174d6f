"""Formulas: their vocabulary, syntax and typesetting, and the claims that are made of them."""
