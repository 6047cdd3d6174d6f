"""From a term to formula text, Unicode or LaTeX."""
