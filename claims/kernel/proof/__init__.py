"""The proof side of the kernel: the normal form, the axioms and the checker."""
