"""The game as one web page: the Python that writes it, and in the folders its JavaScript."""
