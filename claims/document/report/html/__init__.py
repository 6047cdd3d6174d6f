"""`lint --html`: the author's own document, with a mark on each link."""
