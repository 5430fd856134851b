"""Stopping a tool call that goes against a rule of the user's."""
