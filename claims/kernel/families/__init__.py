"""Families of instances along which no constant serves a rate. Whatever `check.certify` accepts refutes it."""
