"""Showing the few rules that bear on a prompt or a tool call."""
