"""Checks that a point minimises an objective."""
