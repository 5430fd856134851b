"""Handing work to the next agent."""
