"""The pygame program."""

from speed_env.support.extras import require_pygame

require_pygame()
