"""Detecting a damaged store and rebuilding it."""
