"""Watching a match or a replay."""
