"""Renders findings. It computes no verdict, and knows no claim."""
