"""Recall's adapter for GitHub Copilot CLI."""

__all__: list[str] = []
