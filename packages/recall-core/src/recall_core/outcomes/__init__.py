"""Learning from what happens: failures, their fixes, and solutions."""
