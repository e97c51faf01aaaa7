"""The one driver: it advances games, plays the scripted strategies, and hands other policies their views."""
