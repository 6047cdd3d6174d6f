"""Arguments of several steps, in which each step is proved from a few named reasons and not by the whole search."""
