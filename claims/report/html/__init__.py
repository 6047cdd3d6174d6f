"""Pages that stand alone: one file each, which asks nothing of the network."""
