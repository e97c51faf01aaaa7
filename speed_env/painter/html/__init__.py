"""The table in a web page: `table.js` draws the frames of `frames.py` with the art of `art.py`."""
