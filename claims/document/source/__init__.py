"""Turns files into expanded tokens: TeX, Markdown, notebooks, Sweave, and what they include. It knows no mathematics.

What it cannot follow is marked in the tokens, and never dropped: see `Uncertainty` and the marks in `tokens.py`.
"""
