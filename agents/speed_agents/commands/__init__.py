"""The subcommands that judge players."""
