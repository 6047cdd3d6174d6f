"""Finds certificates for the kernel to check, and explains them. Nothing here is trusted."""
