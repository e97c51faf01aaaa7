"""A tournament's results for a terminal, a spreadsheet and a browser."""
