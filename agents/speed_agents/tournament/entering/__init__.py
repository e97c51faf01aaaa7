"""From the names and folders on a command line to entrants. No user's code runs here."""
