"""Documents: macros, grammar, notation and context. It yields formula text and positions."""
