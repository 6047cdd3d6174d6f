"""One test for each claim of the lecture, named by its id. The plugin makes them from the names imported here."""

from claims.lecture9 import ABOUT, CLAIMS, REMARKS, TITLE

__all__ = ["ABOUT", "CLAIMS", "REMARKS", "TITLE"]
