"""Where each formula stands: its sentence, its theorem and its section."""
