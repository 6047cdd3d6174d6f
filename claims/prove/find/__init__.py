"""The instances of facts on offer, and the search among them for cases and weighted sums that are absurd."""
