"""What the window and the page have in common: help, hints, cues, sounds and the sizes of gestures."""
