"""Pictures of the table, drawn in code. This is the only part of `speed_env` that loads pygame.

`table_image` and `TableWindow` are public. The modules beside them serve the game and may change.
"""

import contextlib
import importlib
import io
from typing import TYPE_CHECKING, Any

__all__ = ["TableWindow", "table_image"]

if TYPE_CHECKING:
    from speed_env.painter.still import table_image
    from speed_env.painter.window import TableWindow
else:

    def __getattr__(name: str) -> Any:
        """On demand, since the envs import `render_modes` and mostly draw nothing."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        with contextlib.redirect_stdout(io.StringIO()):  # pygame's greeting would spoil piped output.
            module = importlib.import_module(".still" if name == "table_image" else ".window", __name__)
        return getattr(module, name)
