"""Every change to a memory, and which memories may be shown to an agent."""
