"""A formula as it is printed, before anything is known of what its symbols mean."""
