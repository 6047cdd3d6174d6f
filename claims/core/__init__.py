"""The language: sorts, terms, operations, and the Lasso as one model declared in it."""
