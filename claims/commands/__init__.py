"""The subcommands. Each imports heavy libraries only when it needs them."""
