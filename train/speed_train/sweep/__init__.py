"""A grid of runs over reaction times and seeds."""
