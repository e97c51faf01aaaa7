"""The settings, PPO, the networks and the league. Nothing here writes a file."""
