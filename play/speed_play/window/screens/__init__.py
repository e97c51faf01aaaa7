"""The menus: one module for each screen."""
