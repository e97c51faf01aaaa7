"""The `speed` subcommands that train. Each loads torch only once its input has been checked."""
