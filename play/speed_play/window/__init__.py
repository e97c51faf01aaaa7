"""The pygame program."""
