"""The work that gives a verdict, a best constant or a repair."""
