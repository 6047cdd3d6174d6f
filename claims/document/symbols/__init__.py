"""What the symbols are, and so what each relation says as a term of the core."""
