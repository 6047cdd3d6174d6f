"""Whether each link follows from the statements in scope, and if not, whether a slip explains that."""
