"""The one engine, compiled with Numba. Internal: it checks no bounds, so callers validate first."""
