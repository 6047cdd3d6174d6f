"""The model's matrix X, and the constants that depend on it alone."""
