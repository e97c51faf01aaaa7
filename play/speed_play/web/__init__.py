"""`speed serve`: the server, and in `page/` the menu and the input of its page."""
