"""Pictures of the table, drawn in code. This is the only part of `speed_env` that loads pygame.

`table_image` and `TableWindow` are public. The modules beside them serve the game and may change.
"""

import contextlib
import io

with contextlib.redirect_stdout(io.StringIO()):  # pygame greets on import, which would spoil piped output.
    from speed_env.painter.still import table_image
    from speed_env.painter.window import TableWindow

__all__ = ["TableWindow", "table_image"]
