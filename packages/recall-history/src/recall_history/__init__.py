"""An index of past sessions, for the user and the agent to search."""
