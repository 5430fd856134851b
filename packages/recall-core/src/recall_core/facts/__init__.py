"""Facts whose values change over time, and the edges that they make between entities."""
