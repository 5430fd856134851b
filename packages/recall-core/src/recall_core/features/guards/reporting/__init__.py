"""The `recall guard` commands, trials and doctor's findings."""
