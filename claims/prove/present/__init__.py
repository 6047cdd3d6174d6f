"""Turns what the search found into lines that a student can follow, each with its reason."""
