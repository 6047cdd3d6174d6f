"""Proof-reads documents, in stages: source, expressions, layout, symbols, follow and report."""
