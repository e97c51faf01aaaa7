"""`speed serve`: the server, for friends, studies and the players that need Python."""
