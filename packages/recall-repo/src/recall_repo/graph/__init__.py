"""The code graph."""
