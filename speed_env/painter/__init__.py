"""Pictures of the table, drawn in code. This is the only part of `speed_env` that loads pygame.

`table_image` and `TableWindow` are public. The modules beside them serve the game and may change.
"""

import importlib
from typing import TYPE_CHECKING, Any

from speed_env.support.extras import require_pygame

__all__ = ["TableWindow", "table_image"]

if TYPE_CHECKING:
    from speed_env.painter.still import table_image
    from speed_env.painter.window import TableWindow
else:

    def __getattr__(name: str) -> Any:
        """On demand, since the envs import `render_modes` and mostly draw nothing."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        require_pygame()
        module = importlib.import_module(".still" if name == "table_image" else ".window", __name__)
        return getattr(module, name)
