"""From claims to findings: verdicts, best constants, the hypotheses that matter, and repairs."""
