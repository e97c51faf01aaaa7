"""The table in a web page: `table.js` draws the frames of `frames.py` with the art of `art.py`."""

from speed_env.support.extras import require_pygame

require_pygame()
