"""Claims and chains as a person writes them, and the files that hold them."""
