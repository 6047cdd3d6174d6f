"""Formula text, in and out. The reader is trusted, so findings print its reading."""
