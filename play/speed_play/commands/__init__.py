"""The subcommands of `speed` that belong to the game."""
