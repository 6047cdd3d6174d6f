"""The results, for a terminal, a pull request and a page of errata."""
