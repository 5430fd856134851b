"""Recall's adapter for OpenCode."""

__all__: list[str] = []
