"""From formula text to a term."""
