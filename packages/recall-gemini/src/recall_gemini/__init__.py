"""Recall's adapter for Gemini CLI."""

__all__: list[str] = []
