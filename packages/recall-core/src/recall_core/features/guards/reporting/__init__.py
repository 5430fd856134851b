"""The `recall guard` commands, trials, backtests and doctor's findings."""
