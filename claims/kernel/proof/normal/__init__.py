"""The normal form, in which terms that differ only by the laws of algebra are equal."""
