"""The folder of `--out`: every entry that it has had, and every game that they have played."""
