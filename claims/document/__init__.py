"""Proof-reads a document: each link is decided in its context, repaired and printed."""
