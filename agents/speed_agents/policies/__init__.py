"""The kinds of policy, the files that hold them, and how a player is spelled."""
