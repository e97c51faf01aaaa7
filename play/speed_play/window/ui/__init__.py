"""The game's small toolkit. A screen declares its widgets as it draws, and input goes to those last drawn."""
