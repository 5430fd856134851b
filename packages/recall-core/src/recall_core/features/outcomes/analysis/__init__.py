"""Judging how a command went, and whether a later one fixed it. Nothing here touches the store."""
